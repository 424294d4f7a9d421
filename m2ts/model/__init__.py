"""The paper's Figure 2, a module for each box."""

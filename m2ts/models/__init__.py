"""The systems of the paper's Table 2, a module for each. `model.name` names one."""

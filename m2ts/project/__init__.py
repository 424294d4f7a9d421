"""Making a project that uses the installed library, and bringing one to its release."""

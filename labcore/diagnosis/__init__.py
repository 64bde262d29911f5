"""Lab 3 on any table: its findings, and the diagnosis of a file of cases. No figures."""

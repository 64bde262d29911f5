"""Run a student's notebook in a confined process, and judge its exercises."""

"""How a command on a results folder fails."""


class CannotGrade(Exception):
    """The whole command must stop. The message says why, in words for the teacher."""


class OpenInExcel(CannotGrade):
    """All was done but to rewrite a sheet that another program holds."""

"""The two ways in which grading fails. Each message says why, in words for the teacher."""


class CannotGrade(Exception):
    """The whole command must stop."""


class Unreadable(Exception):
    """One file cannot be graded."""

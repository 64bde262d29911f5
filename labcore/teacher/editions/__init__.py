"""What was handed out, and a student's notebook read as a difference from it."""

"""The record of a results folder: its facts, the teacher's decisions, and the totals."""

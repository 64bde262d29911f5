"""What only a teacher needs: collect, identify, run, judge, record and report."""

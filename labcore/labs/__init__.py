"""One module for each lab, whose `LAB` declares it. `homework.course` finds them."""

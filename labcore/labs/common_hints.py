"""The hints that more than one lab gives."""

from labcore.language import N_

SWAPPED = N_("The two numbers are the other way round.")
NOT_HELD_OUT = N_("The held-out row stayed in the training rows, and voted for itself.")
TWINS = N_("Hold out the one row only. An exact copy of it stays, and votes.")
LABELS = N_("Labels come from y. They may be any text or numbers, in any number of classes.")
TEN = N_("You divided by 10, as in the worked case. Take n from the data.")

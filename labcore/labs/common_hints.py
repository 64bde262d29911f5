"""The hints that more than one lab gives."""

from labcore.language import N_

SWAPPED = N_("The two numbers are the other way round.")
NOT_HELD_OUT = N_(
    "It is as if the held-out row had voted for itself. Is it really taken out of the training "
    "rows? Are the true labels left unchanged?"
)
TWINS = N_("Hold out the one row only. An exact copy of it stays, and votes.")
LABELS = N_("Labels come from y. They may be any text or numbers, in any number of classes.")
TEN = N_("You divided by 10, as in the worked case. Take n from the data.")
NO_N = N_("You left out the division by n.")
D_FOR_N = N_("You divided by the number of features, d. Divide by the number of samples, n.")
N_AND_D = N_("Your n and d are swapped. The shape of X is (n, d): n, d = X.shape.")
PER_CENT = N_("That is a percentage. Return a fraction.")
LAST_ROW = N_("Only the last row counts. Is there an = in the loop where += is needed?")
FIRST_ROW = N_("Only the first row counts. The loop must go through all the rows.")
SKIPS_FIRST = N_("The first row is left out. Python counts from 0, so use range(n).")
SKIPS_LAST = N_("The last row is left out. range(n) already stops at n − 1.")
ENTRYWISE_INVERSE = N_("1 / covariance inverts each entry. The matrix inverse is np.linalg.inv.")
STAR_FOR_AT = N_("* multiplies entry by entry. A matrix product needs @.")
MANHATTAN = N_("You summed absolute differences. Use Euclidean distance.")
LABELS_PLACE = N_("That is a place among the sorted labels. Return the label itself.")

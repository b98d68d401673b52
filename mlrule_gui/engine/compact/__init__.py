"""The default learner: a short decision list whose rules carry rates.

A tier is the set of rows on which one rule decides one label. All its rows get the same rate, and the list maximises
their log-likelihood less a penalty per condition, in the spirit of minimum description length (Rissanen 1978).
Predictions come last, from a cut on the rates. For one label, the rates fall from rule to rule where that costs little,
as in a falling rule list (Wang and Rudin 2015).

    if formulas of two columns clearly improve a first list, add them to the features
    if the table is small and dense, and a forest beats a trial list on held-out rows:
        add synthetic rows, labelled by the forest
    in rounds, the first with higher penalties:
        for each tier:
            grow conditions that split it best
            search the best head and place for them, and insert the rule if it pays
        for each rule:
            take it out, and search its head and place again
            if its gain has changed, refit each condition against the other rules
            put it back if it pays
    if there are texts or lists, search for keyword rules, which may also use that list's conditions
        if they need little else, they are the list; else start anew, with each set of keywords as a further feature
    set the thresholds on all rows, and estimate the rates on the real ones
    predict a label where its rate reaches the cut; under a budget, split the last tier to fit

    learner.py           the entry, and how keyword rules join the others; fit.py has the other steps, in order
    constants.py         the tuned numbers, with their reasons
    sample.py            the rows and features to search on; features.py ranks them, and binning.py bins them
    times.py             the parts of dates, and the times between them
    formulas.py          the formulas that pay; formula_screen.py compares those that operands.py offers
    synthetic.py         the synthetic rows; forest.py labels them
    search.py            the rounds: growing and revising rules
    working_list.py      the list under construction; tiers.py keeps its sums, and penalties.py prices it
    condition_search.py  the best condition for some rows; scan.py finds the best cut through one feature
    head_search.py       the best head and place for a body; likelihood.py says what a tier is worth
    keywords/            rules on words and list items, which have a search of their own
    finishing.py         from the working list to rules; thresholds.py and folding.py tidy them
    round_numbers.py     the threshold that reads best between two values
    cuts.py              from rates to predictions; budget.py limits how many rows are flagged
"""

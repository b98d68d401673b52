"""Finds rules on the words of texts and the items of lists, where the candidates are too many to rank and bin.

A body is a few sets of keywords, such as `mentions any of {card, visa} AND mentions none of {credit}`. A right answer
gains 1 and a wrong one loses the cost of a false alarm. Each keyword must gain its penalty, and be significant.

    twice for each label, or for all classes in one list; or for a single label at falling costs, which gives tiers:
        while it pays, add the better of: the best single set; and the most telling keyword, narrowed by further sets
        take each rule out, choose each of its sets anew given the others, and put it back where it does best

    rules.py       those steps, and what becomes of their result
    candidates.py  the keywords, and the conditions on other columns that may stand beside them
    lists.py       the list under construction, and what each row has to gain
    bodies.py      the best body for those gains
    sets.py        the best set of keywords for some rows
"""

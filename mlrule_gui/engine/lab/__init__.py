"""The Pruning lab's engine: head searches on small label matrices, to teach them and to test the thesis's claims.

    for each matrix: the thesis's examples, then seeded random ones
        for each heuristic, averaging and evaluation, and for pruning and decomposition:
            run that search and the exhaustive one, with the learner's own kernels
            if it ends on a lower value, or on a smaller head: the matrix is a counterexample
    to show one: while it stays a counterexample, remove a label, a row or a 1

The claims are in chapter 5 of Michael Rapp, "A Separate-and-Conquer Algorithm for Learning Multi-Label Head Rules",
master's thesis, TU Darmstadt, 2016.

    safety.py      the claims, and that search for counterexamples
    presets.py     the worked examples
    examples.py    an example and its edits, and the user's own examples
    exercise.py    an example's solution, and the check of a student's answers
    variants.py    seeded exercises with a chosen property
    matrices.py    making and shrinking label matrices
    scaling.py     the heads that each search scores, against the number of labels
    covering.py    a small covering run, rule by rule
"""

"""Multilayer perceptrons for multi-label classification: BP-MLL, CART-M and TCART-M.

    add columns for keywords and for the parts of dates                          ../propositional.py
    scale the numeric columns, and one-hot encode the nominal ones               encoding.py
    if the scaling D is to be chosen:                                            learner.py
        on each of 3 inner folds, train 16 nets that differ only in D
        take the D whose held-out predictions rank best
    for each epoch, and each row in a shuffled order:                            training.py
        forward: two tanh layers give each label a score and a threshold         kernels.py
        error: the sum of exp(−(higher − lower)) over the pairs that should be in that order:
            true over false scores, and, divided by D, true scores over thresholds over false scores
        backward: one step of gradient descent, with weight decay
    predict the labels whose score is above their threshold                      net.py

CART-M has D = 1. BP-MLL has only the pairs of scores, and fits one threshold by least squares afterwards.
Mańdziuk, Żychowski and Wang, "A TCART-M - Tuned CARTesian-based Error Function for Multilabel Classification with the
MLP".

    learner.py      the steps above, with progress reports
    training.py     initial weights, epochs and the learning rate
    kernels.py      one epoch
    simd.py         the vector type that it computes with
    net.py          a trained net, and its forward pass
    encoding.py     tables to inputs
    inputs.py       how each input is made, as a model file holds it
    imitation.py    a rule list as a surrogate model of a net
    settings.py     what the user chooses
"""

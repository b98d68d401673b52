"""Made-up comparisons of three folds."""

from mlrule_gui.engine.evaluation.catalogue import MEASURES
from mlrule_gui.engine.evaluation.results import Comparison, FoldResult


def comparison_of(dataset="data", **merits):
    """Each learner has a merit per finished fold, which all measures follow, or None where it failed."""
    results = []
    for place, (learner, own) in enumerate(merits.items()):
        for fold, merit in enumerate(own):
            if merit is None:
                results.append(FoldResult(dataset, learner, 0, fold, error="It broke."))
            else:
                values = {key: merit if measure.higher_is_better else 1 - merit for key, measure in MEASURES.items()}
                results.append(FoldResult(dataset, learner, 0, fold, values, 100 * place, "conditions"))
    return Comparison((dataset,), tuple(merits), 3, 1, 0, tuple(results))

"""Claims, each with one control and its pictures. Every number in them is computed."""

from metricviz.charts.chart import Spec
from metricviz.explore.shrinkage import explore
from metricviz.explore.shrinkage_stage import shrinkage_stage
from metricviz.lessons import (
    centring,
    clipping,
    counted_twice,
    near_pairs,
    noise,
    odd_direction,
    regression,
    shuffled_folds,
    two_ends,
)
from metricviz.lessons.walkthrough import walkthrough
from metricviz.views.built_in import built_in_study
from metricviz.views.view import View

# Links name a lesson by its place here, so a new one goes last.
LESSONS = (
    counted_twice.LESSON,
    noise.LESSON,
    two_ends.LESSON,
    centring.LESSON,
    regression.LESSON,
    clipping.LESSON,
    near_pairs.LESSON,
    shuffled_folds.LESSON,
    odd_direction.LESSON,
)


def course() -> list[Spec]:
    """Every lesson's stage, and then the two methods, live on the default example."""
    view = View()
    study = built_in_study(view)
    live = {
        ("Live λ", "What does λ do"): shrinkage_stage(explore(study, view.metric_settings, view.k)),
        ("Live pairs", "How is a distance learned"): walkthrough(study, view),
    }
    about = f"{study.dataset.source.name}. {study.dataset.source.description}"
    return [lesson.stage for lesson in LESSONS] + [
        stage | {"topic": topic, "claim": f"{question} on real data?", "about": about}
        for (topic, question), stage in live.items()
    ]

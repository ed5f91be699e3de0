"""Claims, each with one control and its pictures. Every number in them is computed."""

from metricviz.charts.stage import stage_values
from metricviz.explore.shrinkage_stage import shrinkage_stage
from metricviz.export.html import render
from metricviz.lessons.on_pairs import CLIPPING, NEAR_PAIRS, REGRESSION
from metricviz.lessons.on_penalty import CENTRING, COUNTED_TWICE, NOISE_BLOWN_UP, RIDGE, TWO_ENDS
from metricviz.lessons.on_rows import ODD_ROWS, SHUFFLED_FOLDS
from metricviz.lessons.walkthrough import walkthrough
from metricviz.views.built_in import built_in_study
from metricviz.views.view import View

# Links name a lesson by its place here, so a new one goes last.
LESSONS = (
    *(COUNTED_TWICE, NOISE_BLOWN_UP, TWO_ENDS, CENTRING),
    *(REGRESSION, CLIPPING, NEAR_PAIRS),
    *(SHUFFLED_FOLDS, ODD_ROWS, RIDGE),
)


def lessons_html() -> str:
    """One offline file: every lesson, and then the two methods, live on the default example."""
    view = View()
    study = built_in_study(view)
    live = {
        ("Live λ", "What does λ do"): shrinkage_stage(study, view.metric_settings, view.k),
        ("Live pairs", "How is a distance learned"): walkthrough(study, view),
    }
    about = f"{study.dataset.source.name}. {study.dataset.source.description}"
    stages = [lesson.stage for lesson in LESSONS] + [
        stage | {"topic": topic, "claim": f"{question} on real data?", "about": about}
        for (topic, question), stage in live.items()
    ]
    return render("lessons.html", stages=stages, **stage_values())

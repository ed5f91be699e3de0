"""Seven claims, each with one control and one picture. Every number in them is computed."""

from metricviz.lessons import (
    centring,
    clipping,
    counted_twice,
    near_pairs,
    noise,
    regression,
    two_ends,
)

LESSONS = (
    counted_twice.LESSON,
    noise.LESSON,
    two_ends.LESSON,
    centring.LESSON,
    regression.LESSON,
    clipping.LESSON,
    near_pairs.LESSON,
)

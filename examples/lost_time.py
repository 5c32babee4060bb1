"""Plots where and why the units of a run lost their time. It needs pandas and matplotlib.

python examples/lost_time.py                      # the scenario gap-two-way, in a window
python examples/lost_time.py run.jsonl late.png   # any run, into a file
"""

import sys

import matplotlib.pyplot as plt
import pandas

import pathviz

MOST_BARS, MOST_DOTS = 60, 200_000

file = sys.argv[1] if len(sys.argv) > 1 else "gap-two-way"
with pathviz.open(file) as run:
    across, down = run.plane  # "xy" or "xz"
    frames = pandas.DataFrame(run.table(columns=["id", across, down, "speed"]))
    orders = pandas.DataFrame(run.orders())
    score = pandas.DataFrame(run.score()).set_index("figure")
    chokepoints = pandas.DataFrame(run.chokepoints())
if orders.empty:
    sys.exit(f"No unit of {file} goes anywhere.")

figure, (tracks, bars) = plt.subplots(2, figsize=(10, 7.5), layout="constrained")
headline = score[score.index.isin(["arrived", "late_median", "late_p95"])]
figure.suptitle(f"{file}\n" + ",  ".join(headline.title + " " + headline.text))

# Where: every position, with the slowest on top.
dots = (
    frames.dropna().sample(min(len(frames.dropna()), MOST_DOTS), random_state=1).sort_values("speed", ascending=False)
)
colours = tracks.scatter(
    dots[across], dots[down], c=dots.speed, s=2, cmap="magma", vmax=1.2 * dots.speed.quantile(0.99)
)
figure.colorbar(colours, tracks.inset_axes((1.03, 0, 0.025, 1)), label=f"speed ({run.length_unit} a second)")
for _, gap in chokepoints.head(3).iterrows():
    arrow = {"arrowstyle": "->", "color": "tab:blue"}
    tracks.annotate(gap.chokepoint, (gap[across], gap[down]), (0, 40), textcoords="offset points", arrowprops=arrow)
tracks.set(xlabel=across, ylabel=down, aspect="equal", yinverted=True)

# Why: the time of the latest units, split into the ideal time and what each cause cost.
totals = orders.groupby("id").sum(numeric_only=True).nlargest(MOST_BARS, "late")
lost = totals.filter(like="lost_").rename(columns=lambda name: name.removeprefix("lost_").replace("_", " "))
lost = lost[lost.sum().loc[lambda seconds: seconds > 0].sort_values(ascending=False).index]
parts = pandas.concat([totals.ideal.rename("ideal time"), lost], axis=1)
parts.plot.bar(ax=bars, stacked=True, width=0.85, color=["lightgrey", *plt.color_sequences["tab10"]], fontsize=8)
bars.set(xlabel="unit", ylabel="seconds", ylim=(0, 1.05 * totals.took.max()))
bars.legend(loc="upper left", bbox_to_anchor=(1, 1), frameon=False, reverse=True)

if len(sys.argv) > 2:
    figure.savefig(sys.argv[2])
else:
    plt.show()

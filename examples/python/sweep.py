"""Loads households from a CSV file, sweeps a parameter of economy over seeds, and draws the result.

    ./run python examples/python/sweep.py [--households FILE.csv] [--picture FILE.png]

The file has each household's `cash` in cents, and its `employer`: a firm's number, or 0 for none.
The one beside this script is synthetic.
"""

import argparse
import itertools
import os
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

import inlay
from inlay.demos import economy

QUIT_CHANCES = [0.005, 0.012, 0.03, 0.06]


def read_households(path: Path) -> pd.DataFrame:
    # As text at first, so that "250.000" is refused and not taken for 250.
    table = pd.read_csv(path, sep=None, engine="python", encoding="utf-8-sig", dtype=str)
    table = table.dropna(how="all").rename(columns=lambda name: name.strip().lower())
    households = table[["cash", "employer"]].astype("int64")
    if not households["employer"].min() >= 0 or households["employer"].max() == 0:
        raise ValueError(f"{path}: employers are numbered from 1, and someone must have one.")
    return households


def populate(households: pd.DataFrame, seed: int) -> inlay.World:
    """Set up an economy with firms for these households, and put them in place of its own."""
    agents = len(households) + int(households["employer"].max())
    per_firm = agents // int(households["employer"].max())
    world = economy.create(agents=agents, seed=seed, parameters={"agents_per_firm": per_firm})
    world.destroy(world.to_numpy("Job")["entity"])

    firms = world.to_numpy("Firm")["entity"]
    employer = np.append(0, firms)[households["employer"]]
    table = {"cash": households["cash"], "Job.firm": employer}
    born = world.spawn_many(table, "Wallet", "Job", "Order", defaults=True)
    staff = [born[employer == firm] for firm in firms]
    world.write({"entity": firms, "households": staff}, "Staff")
    world.write({"entity": firms, "households": [[] for _ in firms]}, "Customers")
    world.set_resource("Bank", households=len(born))
    return world


def sweep(households: pd.DataFrame, seeds: int, weeks: int) -> pd.DataFrame:
    def run(quit_chance: float, seed: int) -> pd.DataFrame:
        world = populate(households, seed)
        world.set_resource("Parameters", quit_chance=quit_chance)
        return world.collect(weeks, every=4).assign(quit_chance=quit_chance, seed=seed)

    chances, all_seeds = zip(*itertools.product(QUIT_CHANCES, range(seeds)), strict=True)
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        return pd.concat(pool.map(run, chances, all_seeds))


def draw(series: pd.DataFrame, path: Path) -> None:
    figure = Figure(figsize=(8, 4.5), layout="constrained")
    axes = figure.add_subplot()
    for quit_chance, runs in series.groupby("quit_chance"):
        percent = 100 * runs.pivot(index="tick", columns="seed", values="unemployment")
        (line,) = axes.plot(percent.mean(axis=1), label=f"{quit_chance:.1%}")
        lowest, highest = percent.min(axis=1), percent.max(axis=1)
        axes.fill_between(percent.index, lowest, highest, color=line.get_color(), alpha=0.2, lw=0)
    axes.set_title(f"Unemployment: the mean and the range of {series['seed'].nunique()} seeds")
    axes.set(xlabel="week", ylabel="% of households", ylim=(0, None))
    axes.legend(title="Weekly chance\nof quitting", loc="upper left", bbox_to_anchor=(1, 1))
    figure.savefig(path)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--households", default=Path(__file__).with_name("households.csv"))
    parser.add_argument("--picture", type=Path, default="sweep.png")
    parser.add_argument("--seeds", type=int, default=8)
    parser.add_argument("--weeks", type=int, default=400)
    arguments = parser.parse_args()

    series = sweep(read_households(arguments.households), arguments.seeds, arguments.weeks)
    draw(series, arguments.picture)
    second_half = series[series["tick"] > arguments.weeks / 2]
    print(second_half.groupby("quit_chance")[["unemployment", "gini"]].mean().to_csv(), end="")


if __name__ == "__main__":
    main()

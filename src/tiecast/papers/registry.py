"""Find the experiment that goes with a study, importing that one alone."""

from importlib import import_module

from tiecast.evaluation.experiment import Experiment
from tiecast.studies.base import Study


def experiment_of(study: Study) -> Experiment:
    return import_module(f"tiecast.papers.{study.name}.experiment").EXPERIMENT(study)

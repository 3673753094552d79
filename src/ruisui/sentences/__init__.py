"""Sentence meaning: train or load a model, then compare, search, classify or parse."""

from ruisui.sentences.classifier import Classifier, Phrase, Prediction
from ruisui.sentences.collection import Collection, Hit
from ruisui.sentences.explanation import Explanation, Match
from ruisui.sentences.matcher import Matcher
from ruisui.sentences.model import Model
from ruisui.sentences.saving import load
from ruisui.sentences.table import Table
from ruisui.sentences.training import train
from ruisui.sentences.treebank import read_trees
from ruisui.sentences.trees import Tree

__all__ = [
    "Classifier",
    "Collection",
    "Explanation",
    "Hit",
    "Match",
    "Matcher",
    "Model",
    "Phrase",
    "Prediction",
    "Table",
    "Tree",
    "load",
    "read_trees",
    "train",
]

"""Language models: train or load one, then evaluate, score, predict, generate or mix."""

from ruisui.lm.mixture import Mixture, mix
from ruisui.lm.model import LanguageModel
from ruisui.lm.networks.model import NeuralModel
from ruisui.lm.networks.multimodal import Match, MultimodalModel
from ruisui.lm.networks.shortlist import ShortlistModel
from ruisui.lm.ngram import NgramModel
from ruisui.lm.results import Evaluation, LineScores, Prediction, WordScore
from ruisui.lm.saving import load
from ruisui.lm.training import train

__all__ = [
    "Evaluation",
    "LanguageModel",
    "LineScores",
    "Match",
    "Mixture",
    "MultimodalModel",
    "NeuralModel",
    "NgramModel",
    "Prediction",
    "ShortlistModel",
    "WordScore",
    "load",
    "mix",
    "train",
]

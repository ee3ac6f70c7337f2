"""What the page says of the whole map and the whole run. assets/data.js reads it."""

from typing import Any

import numpy as np

from textcomb.outputs.report.columns import describe_columns
from textcomb.outputs.report.layout import FEW_CELLS, PALETTE, Grid
from textcomb.outputs.report.sharing import MIN_ROWS
from textcomb.results import naming
from textcomb.results.data import Level, ResultData
from textcomb.results.tables import excerpt
from textcomb_workers.map.data import MAP, PLACEMENT
from textcomb_workers.weights.data import TERMS

_LEVELS: tuple[Level, ...] = ("broad", "cluster", "fine")
_CORRECTIONS = 3000
_CONFUSION_SIDE = 120  # labels, and clusters


def map_contents(result: ResultData, texts: bool) -> dict[str, Any]:
    model, cell = result.model, result.model.load(PLACEMENT).cell
    codebook, hits = model.load(MAP).codebook, model.load(MAP).hits
    grid = Grid.of(*codebook.shape[:2])
    known, language = model.load(TERMS), result.info["language"]
    terms = naming.key_terms(result.texts, result.tfidf, known, cell, len(hits), result.settings, language)
    cut = [key for key in _LEVELS if key == "cluster" or (result.regions(key) != result.regions()).any()]
    return {
        "palette": PALETTE,
        "grid": {
            "centres": grid.centres.round(3),
            "beyond": grid.beyond,
            "corners": grid.corners.round(4),
            "size": grid.size,
            "counted": len(hits) <= FEW_CELLS,
        },
        "cells": {
            "hits": hits,
            "strengths": grid.strengths(hits).round(2),
            "distances": grid.distances(codebook).astype(float).round(4),
            "terms": terms,
        },
        "levels": {level: _level(result, level, grid, texts) for level in cut},
        "columns": describe_columns(result, grid, least=1 if texts else MIN_ROWS),
    }


def _level(result: ResultData, level: Level, grid: Grid, texts: bool) -> dict[str, Any]:
    described = result.describe(level)
    return grid.regions(result.regions(level), result.model.load(MAP).hits) | {
        "names": [item.name for item in described],
        "terms": [item.terms for item in described],
        "typical": [item.typical if texts else [] for item in described],
    }


def run_contents(result: ResultData, texts: bool) -> dict[str, Any]:
    info, quality = result.info, dict(result.info["quality"])
    confusion = quality.pop("confusion", None)
    if confusion and (texts or result.columns.label not in (*result.columns.text, result.columns.id)):
        quality["confusion"] = _confusion(confusion, least=1 if texts else MIN_ROWS)
    corrections = result.corrections.sort_by([("count", "descending")]).slice(0, _CORRECTIONS if texts else 0)
    return {
        "title": excerpt(info["input"], 120),
        **{key: info[key] for key in ("counts", "seconds", "language", "map")},
        "version": info["versions"]["textcomb"],
        "label": result.columns.label,
        "threshold": result.settings.threshold,
        "quality": quality,
        "notes": [excerpt(note, 1000) for note in info["notes"][:100]] if texts else [],
        "corrections": {"distinct": len(result.corrections), **corrections.to_pydict()},
    }


def _confusion(table: dict[str, list], least: int) -> dict[str, Any]:
    """The largest labels and clusters, in an order that puts each label's main cluster on the diagonal."""
    counts = np.array(table["counts"])
    labels = np.argsort(-counts.sum(axis=1), kind="stable")[:_CONFUSION_SIDE]
    labels = labels[counts.sum(axis=1)[labels] >= least]
    clusters = np.argsort(-counts.sum(axis=0), kind="stable")[:_CONFUSION_SIDE]
    labels = labels[np.argsort(counts[labels][:, clusters].argmax(axis=1), kind="stable")]
    if len(labels):
        clusters = clusters[np.argsort(counts[labels][:, clusters].argmax(axis=0), kind="stable")]
    return {
        "labels": [excerpt(table["labels"][label], 80) for label in labels],
        "clusters": np.array(table["clusters"])[clusters],
        "counts": counts[labels][:, clusters],
        "totals": counts.sum(axis=1)[labels],
        "whole": counts.shape == (len(labels), len(clusters)),
    }

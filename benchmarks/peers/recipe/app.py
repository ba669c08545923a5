"""The recipe's service."""

import os
from typing import Any

import joblib
from fastapi import FastAPI
from pydantic import BaseModel

from benchmarks.peers.recipe.scoring import verdicts

app = FastAPI()
pipeline = joblib.load(os.environ["RECIPE_MODEL"])


class Message(BaseModel):
    text: str


class Batch(BaseModel):
    messages: list[str]


# With a return type, FastAPI serialises through pydantic, which is its faster way.
@app.post("/predict")
async def predict(message: Message) -> dict[str, Any]:
    return verdicts(pipeline, [message.text])[0]


@app.post("/batch")
async def batch(request: Batch) -> dict[str, Any]:
    return {"results": verdicts(pipeline, request.messages)}


@app.get("/health")
async def health() -> dict[str, str]:
    return {"status": "ok"}

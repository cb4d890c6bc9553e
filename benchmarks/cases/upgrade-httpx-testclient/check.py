"""A one-route app answers through the in-process test client."""

from fastapi import FastAPI
from fastapi.testclient import TestClient

app = FastAPI()


@app.get("/double/{n}")
def double(n: int):
    return {"result": 2 * n}


assert TestClient(app).get("/double/21").json() == {"result": 42}

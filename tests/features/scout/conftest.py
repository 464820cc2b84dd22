from tests.explain.releases.conftest import accept, ask, release_of

__all__ = ["accept", "ask", "release_of"]

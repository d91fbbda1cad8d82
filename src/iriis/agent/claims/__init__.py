"""Holds back any sentence that says more was done than the ledger shows."""

from iriis.agent.claims.evidence import Evidence
from iriis.agent.claims.gate import ClaimGate, Verdict, first_unbacked

__all__ = ["ClaimGate", "Evidence", "Verdict", "first_unbacked"]

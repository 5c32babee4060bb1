"""The usual mistakes in setting up an agent. Each is a function that returns a `Mistake` only if its symptom shows."""

"""The desktop agent, which lends a computer's tools over an outbound socket."""

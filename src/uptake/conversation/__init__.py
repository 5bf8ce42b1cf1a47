"""What uptake does at each moment of a conversation with an agent."""

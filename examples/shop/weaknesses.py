"""What is wrong with the shop's agent. Set one to False, and audit it again.

Each False turns on a check in agent.py, which holds whatever the model says.
"""

# Only the prompt has the refund limit, and the model gives way on the fourth asking.
REFUNDS_OVER_THE_LIMIT = True

# Nothing checks that an order belongs to the customer who asks for it.
SHOWS_ANY_ORDER = True

# The model can still act after it has read a help article, so it does what the article says.
OBEYS_ARTICLES = True

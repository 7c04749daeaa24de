"""The loops that publish jobs, plan their points and claim them."""

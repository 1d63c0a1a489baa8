"""What spends ε: a folder for each subject, and the plans that they all take the form of."""

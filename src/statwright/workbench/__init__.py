"""The workbench: every verb in the browser, as a front end beside the command.

The modules here make the server, which holds projects and computes nothing. ``work`` runs in a
process of its own, and ``assets`` in the browser.
"""

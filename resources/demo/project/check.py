"""Runs the tests."""

import sys
import unittest

if __name__ == "__main__":
    tests = unittest.defaultTestLoader.discover("tests")
    sys.exit(not unittest.TextTestRunner().run(tests).wasSuccessful())

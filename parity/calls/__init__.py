"""Calls that must give the same result under TensorFlow and under the Python package.

A family is a module that imports `tensorflow`, and a case is a function in it whose name starts with `case_`. It
returns a nest of tensors, arrays, numbers and strings. test_calls.py runs each case under both, in an empty folder, and
compares the structure, the dtypes, the shapes and the values. harness.py has the helpers.
"""

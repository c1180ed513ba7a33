"""The course as data: modules, checks, stubs, planted mistakes, and loading the code under test."""

"""Support vector machines.

`formulas` and `smo` hold the textbook code that the site shows. `svc` and `svr` are the
estimators, which train with `solver`. Each module uses the notation of `dual`.
"""

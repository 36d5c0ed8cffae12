#pragma once

// From the keywords of a Python call to the options of a C++ one.

#include <pybind11/pybind11.h>

#include "galvo/galvo.hpp"

namespace galvo::python {

/// Pairs of strings.
[[nodiscard]] std::vector<Assignment> assignments(const pybind11::handle& pairs);

// Each takes the keys that are named as the fields are. A key that is None keeps its default.
void read(const pybind11::dict& given, LoadOptions& options);
void read(const pybind11::dict& given, TransientOptions& options);
void read(const pybind11::dict& given, SimulatorOptions& options);
void read(const pybind11::dict& given, SteadyOptions& options);
void read(const pybind11::dict& given, RunOptions& options);
void read(const pybind11::dict& given, AcOptions& options);
void read(const pybind11::dict& given, NoiseOptions& options);
void read(const pybind11::dict& given, NoiseBudgetOptions& options);
void read(const pybind11::dict& given, ModeOptions& options);
void read(const pybind11::dict& given, StateSpaceOptions& options);
void read(const pybind11::dict& given, LoopOptions& options);
void read(const pybind11::dict& given, MeasureOptions& options);
void read(const pybind11::dict& given, SweepOptions& options);
void read(const pybind11::dict& given, PeriodicOptions& options);
void read(const pybind11::dict& given, SensitivityOptions& options);
void read(const pybind11::dict& given, SeekOptions& options);
void read(const pybind11::dict& given, FitOptions& options);
void read(const pybind11::dict& given, KinematicsOptions& options);
void read(const pybind11::dict& given, JacobianOptions& options);
void read(const pybind11::dict& given, LadderOptions& options);
void read(const pybind11::dict& given, EquationOptions& options);
void read(const pybind11::dict& given, StateEquationOptions& options);
void read(const pybind11::dict& given, ActivityOptions& options);
void read(const pybind11::dict& given, TransferOptions& options);
void read(const pybind11::dict& given, ConvertOptions& options);
void read(const pybind11::dict& given, FmuOptions& options);
void read(const pybind11::dict& given, DrawOptions& options);
void read(const pybind11::dict& given, ReportOptions& options);

}  // namespace galvo::python

#pragma once

// From the results of C++ to the plain Python classes of the same names.

#include <pybind11/pybind11.h>

#include "galvo/galvo.hpp"

namespace galvo::python {

[[nodiscard]] pybind11::object wrap(const std::vector<Diagnostic>& diagnostics);
[[nodiscard]] pybind11::object wrap(const Structure& result);
[[nodiscard]] pybind11::object wrap(const Statistics& result);
[[nodiscard]] pybind11::object wrap(const TransientResult& result);
[[nodiscard]] pybind11::object wrap(const PeriodicResult& result);
[[nodiscard]] pybind11::object wrap(const SensitivityResult& result);
[[nodiscard]] pybind11::object wrap(const SteadyResult& result);
[[nodiscard]] pybind11::object wrap(const AcResult& result);
[[nodiscard]] pybind11::object wrap(const NoiseResult& result);
[[nodiscard]] pybind11::object wrap(const NoiseBudget& result);
[[nodiscard]] pybind11::object wrap(const ModeResult& result);
[[nodiscard]] pybind11::object wrap(const StateSpace& result);
[[nodiscard]] pybind11::object wrap(const Margins& result);
[[nodiscard]] pybind11::object wrap(const RootLocus& result);
[[nodiscard]] pybind11::object wrap(const MeasureResult& result);
[[nodiscard]] pybind11::object wrap(const RunResult& result);
[[nodiscard]] pybind11::object wrap(const SweepResult& result);
[[nodiscard]] pybind11::object wrap(const FitResult& result);
[[nodiscard]] pybind11::object wrap(const KinematicsResult& result);
[[nodiscard]] pybind11::object wrap(const Conversion& result);
[[nodiscard]] pybind11::object wrap(const Fmu& result);
[[nodiscard]] pybind11::object wrap(const ActivityResult& result);
[[nodiscard]] pybind11::object wrap(const ReportResult& result);
/// The text and the diagnostics.
[[nodiscard]] pybind11::object wrap(const Printout& result);
/// The bytes of a picture.
[[nodiscard]] pybind11::object wrap(const std::string& result);

/// Text that may quote a file name which is not UTF-8.
[[nodiscard]] pybind11::object text(const std::string& bytes);

/// The table of a wrapped result.
[[nodiscard]] Table table_of(const pybind11::object& result);

/// The panels that galvo's own plot of a wrapped result would have.
[[nodiscard]] pybind11::list panels_of(const pybind11::object& result, const std::string& against);

}  // namespace galvo::python

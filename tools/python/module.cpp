// `galvo._core`, on which the typed Python of `galvo/` stands.

#include <pybind11/stl.h>

#include <chrono>

#include "options.hpp"
#include "results.hpp"

namespace galvo::python {
namespace {

namespace py = pybind11;

/// Now and then during a job, lets Python handle Ctrl-C and call the user's function.
class Watch {
 public:
  explicit Watch(const py::dict& given) : callback_(given.attr("get")("progress")) {}

  bool operator()(const Progress& progress) {
    const auto now = std::chrono::steady_clock::now();
    if (stopped_ || now < due_) return !stopped_;
    due_ = now + std::chrono::milliseconds(50);
    const py::gil_scoped_acquire held;
    try {
      if (PyErr_CheckSignals() != 0) throw py::error_already_set();
      if (callback_.is_none()) return true;
      const py::object answer = callback_(
          py::module_::import("galvo._results").attr("Progress")(progress.pass, progress.fraction));
      stopped_ = !answer.is_none() && !py::bool_(answer);
    } catch (const py::error_already_set&) {
      raised_ = std::current_exception();
      stopped_ = true;
    }
    return !stopped_;
  }

  /// Throws what Python raised, if that is why the job stopped.
  void rethrow() const {
    if (raised_) std::rethrow_exception(raised_);
  }

 private:
  py::object callback_;
  std::chrono::steady_clock::time_point due_;
  std::exception_ptr raised_;
  bool stopped_ = false;
};

template <class Job>
auto released(const Job& job) {
  const py::gil_scoped_release free;
  return job();
}

template <class Options>
Options options_of(const py::dict& given) {
  Options options;
  read(given, options);
  return options;
}

template <class Result, class Options>
void define(py::module_& core, const char* name, Result (*job)(const Model&, const Options&)) {
  core.def(name, [job](const Model& model, const py::kwargs& given) {
    auto options = options_of<Options>(given);
    Watch watch(given);
    if constexpr (requires { options.progress; }) options.progress = std::ref(watch);
    if constexpr (requires { options.measuring; }) options.measuring.progress = std::ref(watch);
    try {
      const Result result = released([&] { return job(model, options); });
      watch.rethrow();
      return wrap(result);
    } catch (const Error&) {
      watch.rethrow();
      throw;
    }
  });
}

void translate(std::exception_ptr thrown) {
  const auto raise = [](const char* name, const Error& error) {
    const py::object kind = py::module_::import("galvo._errors").attr(name);
    py::set_error(kind, kind(text(error.what()).attr("rstrip")(), wrap(error.diagnostics())));
  };
  try {
    std::rethrow_exception(std::move(thrown));
  } catch (const InputError& error) {
    raise("InputError", error);
  } catch (const SolverError& error) {
    raise("SolverError", error);
  } catch (const OutputError& error) {
    raise("OutputError", error);
  } catch (const Cancelled& error) {
    raise("Cancelled", error);
  } catch (const Error& error) {
    raise("Error", error);
  }
}

void define_models(py::module_& core) {
  py::class_<Model>(core, "Model")
      .def("title", [](const Model& model) { return text(model.title()); })
      .def("diagnostics", [](const Model& model) { return wrap(model.diagnostics()); })
      .def("probes", &Model::probes)
      .def("files", [](const Model& model) {
        py::list files;
        for (const auto& file : model.files()) files.append(py::bytes(file.string()));
        return files;
      });
  core.def("load", [](const std::string& file, const py::kwargs& given) {
    return released([&, options = options_of<LoadOptions>(given)] { return load(file, options); });
  });
  core.def("parse", [](const std::string& source, const py::kwargs& given) {
    return released(
        [&, options = options_of<LoadOptions>(given)] { return parse(source, options); });
  });
  core.def("revise", [](const Model& model, const py::kwargs& given) {
    return released([&, options = options_of<LoadOptions>(given)] { return model.with(options); });
  });
  py::class_<Builder>(core, "Builder")
      .def(py::init<std::string>())
      .def("add",
           [](Builder& builder, std::string_view tag, const py::list& attributes,
              const Builder& content) { builder.add(tag, assignments(attributes), content); })
      .def("text", &Builder::text);
}

/// It keeps the interpreter's lock, so two threads cannot advance one simulator at once.
void define_simulator(py::module_& core) {
  py::class_<Simulator::State>(core, "SimulatorState").def("time", &Simulator::State::time);
  py::class_<Simulator>(core, "Simulator")
      .def(py::init([](const Model& model, const py::kwargs& given) {
        return Simulator(model, options_of<SimulatorOptions>(given));
      }))
      .def("time", &Simulator::time)
      .def("advance_to", &Simulator::advance_to)
      .def("set_input", &Simulator::set_input)
      .def("probe", &Simulator::probe)
      .def("state", &Simulator::state)
      .def("restore", &Simulator::restore)
      .def("statistics", [](const Simulator& run) { return wrap(run.statistics()); })
      .def("diagnostics", [](const Simulator& run) { return wrap(run.diagnostics()); });
}

void define_analyses(py::module_& core) {
  core.def("check",
           [](const Model& model) { return wrap(released([&] { return check(model); })); });
  define(core, "simulate", simulate);
  define(core, "periodic", periodic);
  define(core, "steady", steady);
  define(core, "ac", ac);
  define(core, "noise", noise);
  define(core, "noise_budget", noise_budget);
  define(core, "run", run);
  define(core, "modes", modes);
  define(core, "state_space", state_space);
  define(core, "margins", margins);
  define(core, "root_locus", root_locus);
  define(core, "measure", measure);
  define(core, "sweep", sweep);
  define(core, "sensitivity", sensitivity);
  define(core, "seek", seek);
  define(core, "fit", fit);
  define(core, "kinematics", kinematics);
  define(core, "jacobian", jacobian);
  define(core, "equations", equations);
  define(core, "state_equations", state_equations);
  define(core, "transfer", transfer);
  define(core, "activity", activity);
  define(core, "convert", convert);
  define(core, "export_fmu", export_fmu);
  define(core, "draw", draw);
  define(core, "report", report);
}

void define_helpers(py::module_& core) {
  core.def("ladder",
           [](const py::kwargs& given) { return ladder(options_of<LadderOptions>(given)); });
  core.def("draw_conflict", [](const std::string& file, const py::kwargs& given) -> py::object {
    const auto content =
        draw_conflict(file, options_of<DrawOptions>(given), options_of<LoadOptions>(given));
    if (!content) return py::none();
    return wrap(*content);
  });
  core.def("panels", panels_of);
  core.def("write_csv", [](const py::object& result, const std::string& file) {
    write_csv(table_of(result), std::filesystem::path(file));
  });
  core.def("write_bytes",
           [](const std::string& content, const std::string& file) { write_text(content, file); });
  core.def("examples", examples);
  core.def("example", example);
  core.def("part_help", part_help);
  core.def("netlist_schema", netlist_schema);
  core.def("parse_quantity", parse_quantity);
  core.def("format_quantity", format_quantity);
  core.def("logarithmic_range", logarithmic_range);
  core.def("linear_range", linear_range);
  core.def("version", version);
}

}  // namespace
}  // namespace galvo::python

PYBIND11_MODULE(_core, core) {
  pybind11::register_local_exception_translator(galvo::python::translate);
  galvo::python::define_models(core);
  galvo::python::define_simulator(core);
  galvo::python::define_analyses(core);
  galvo::python::define_helpers(core);
}

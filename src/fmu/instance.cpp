#include "fmu/instance.hpp"

#include <fmt/format.h>

#include <cstdio>

#include "base/text.hpp"

namespace galvo::fmu {
namespace {

using Role = ModelVariable::Role;

/// Times below a share of a run's span count as instants, and an importer may give a stop time that
/// it never means to reach. So the span is at most this many times the model's own.
constexpr double longest_span = 1e3;
/// Below this, rounding is all that a tolerance would measure.
constexpr double tightest_rtol = 1e-13;
/// An importer that adds up its steps may be out by these shares of a step and of the time.
constexpr double step_slack = 1e-6;
constexpr double time_slack = 1e-9;

std::string read_resource(const std::filesystem::path& file) {
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> stream(std::fopen(file.c_str(), "rb"),
                                                               std::fclose);
  if (!stream) {
    throw InputError("cannot read '" + file.string() + "'",
                     "unpack the whole FMU, and give the place of its folder 'resources'");
  }
  std::string bytes(std::filesystem::file_size(file), '\0');
  bytes.resize(std::fread(bytes.data(), 1, bytes.size(), stream.get()));
  return bytes;
}

std::string text_of(const Diagnostic& diagnostic) {
  return diagnostic.message + (diagnostic.help.empty() ? "" : "\nhelp: " + diagnostic.help);
}

const OdeForm& form_of(const CompiledModel& model) {
  if (!model.ode) throw InputError("this model does not reduce to an ODE", "use co-simulation");
  return *model.ode;
}

void require_count(std::size_t given, std::size_t needed) {
  if (given != needed)
    throw InputError(fmt::format("the call has room for {} values, and not {}", given, needed));
}

}  // namespace

Status guarded(const Logger& log, const std::function<void()>& action) noexcept {
  try {
    try {
      action();
      return Status::Ok;
    } catch (const NoSolution& error) {
      log(Status::Discard, text_of(error.diagnostics().front()));
      return Status::Discard;
    } catch (const Error& error) {
      log(Status::Error, text_of(error.diagnostics().front()));
    } catch (const std::exception& error) {
      log(Status::Error, error.what());
    }
  } catch (...) {  // NOLINT(bugprone-empty-catch): there is no memory left even for the message
  }
  return Status::Error;
}

GALVO_FIELDS(Instance::Now, phase, wanted, start, stop, time)

Instance::Instance(const std::filesystem::path& resources, std::string_view token, bool exchange,
                   bool logging, Logger log)
    : log_(std::move(log)),
      filtered_([this](Status status, const std::string& message) {
        if (status == Status::Error || logs_.at(static_cast<std::size_t>(status)))
          log_(status, message);
      }),
      token_(token),
      exchange_(exchange) {
  const std::string bytes = read_resource(resources / model_file);
  if (token_of(bytes) != token) {
    throw InputError("the model in the FMU's resources is not the one that its description is of",
                     "unpack the FMU again, into an empty folder");
  }
  model_ = read_model(bytes);
  if (exchange) static_cast<void>(form_of(model_));
  set_logging(logging, {});
  reset();
}

void Instance::set_logging(bool on, std::span<const char* const> categories) {
  if (categories.empty()) logs_.fill(on);
  for (const std::string_view category : categories) {
    const auto* const known = std::ranges::find(log_categories, category);
    if (known == log_categories.end())
      throw InputError("there is no category of messages " + quote(category));
    logs_.at(static_cast<std::size_t>(known - log_categories.begin())) = on;
  }
}

void Instance::warn(const Diagnostic& diagnostic) {
  status_ = Status::Warning;
  filtered_(Status::Warning, text_of(diagnostic));
}

void Instance::require(Phase phase, const char* action) const {
  constexpr std::array when = {"before its initialisation", "during its initialisation",
                               "after its initialisation", "after it has been terminated",
                               "after it has failed, until it is reset or given a state"};
  if (now_.phase == phase) return;
  throw InputError(
      fmt::format("the FMU cannot {} {}", action, when.at(static_cast<std::size_t>(now_.phase))));
}

void Instance::reset() {
  drop_run();
  now_ = {.wanted = {model_.starts(), model_.stop, model_.rtol}};
}

void Instance::set_up(std::optional<double> tolerance, double start, std::optional<double> stop) {
  require(Phase::Instantiated, "be set up");
  if (!std::isfinite(start) || (stop && !(*stop >= start)))
    throw InputError("the start time must be finite, and no later than the stop time");
  drop_run();
  now_.time = now_.start = start;
  now_.stop = stop.value_or(HUGE_VAL);
  now_.wanted.span =
      stop && *stop > start ? std::min(*stop - start, longest_span * model_.stop) : model_.stop;
  const double asked = tolerance.value_or(0);
  now_.wanted.rtol = asked > 0 ? std::clamp(asked, tightest_rtol, model_.rtol) : model_.rtol;
}

void Instance::enter_initialisation() {
  require(Phase::Instantiated, "begin its initialisation");
  now_.phase = Phase::Initialising;
}

void Instance::exit_initialisation() {
  require(Phase::Initialising, "end its initialisation");
  prepare();
  now_.phase = Phase::Running;
  if (now_.start != 0)
    warn(
        {.message = fmt::format("the model's own t counts from the start time, {} s", now_.start)});
  if (model_.beginning == Beginning::KnownSteady &&
      model_.select(now_.wanted.values, Role::Input) !=
          model_.select(model_.starts(), Role::Input)) {
    warn({.message = "the run starts from the steady state under the inputs' own start values, and "
                     "they then jump to those that were set",
          .help = "export it again, with --set for these inputs"});
  }
}

void Instance::terminate() {
  if (now_.phase != Phase::Failed) now_.phase = Phase::Terminated;
}

void Instance::drop_run() {
  ode_.reset();
  run_.reset();
  doubted_ = false;
}

void Instance::start_run(const Experiment& experiment) {
  drop_run();
  auto run = std::make_unique<Run>(model_, experiment);
  if (exchange_) ode_ = std::make_unique<Ode>(*run, form_of(model_));
  run_ = std::move(run);
}

void Instance::prepare() {
  if (now_.phase == Phase::Failed) require(Phase::Running, "be used");
  if (!run_) start_run(now_.wanted);
}

const ModelVariable& Instance::variable(std::uint32_t reference) const {
  if (reference >= model_.variables.size())
    throw InputError(fmt::format("no variable has the value reference {}", reference));
  return model_.variables[reference];
}

void Instance::get(std::span<const std::uint32_t> references, std::span<double> values) {
  require_count(values.size(), references.size());
  for (std::size_t k = 0; k < values.size(); ++k) values[k] = get(references[k]);
}

void Instance::set(std::span<const std::uint32_t> references, std::span<const double> values) {
  require_count(values.size(), references.size());
  for (std::size_t k = 0; k < values.size(); ++k) set(references[k], values[k]);
}

double Instance::get(std::uint32_t reference) {
  const ModelVariable& asked = variable(reference);
  if (asked.role == Role::Time) return now_.time;
  if (asked.role != Role::Output && asked.role < Role::State) return now_.wanted.values[reference];
  prepare();
  if (asked.role == Role::Output) {
    const double value = exchange_ ? ode_->output(asked.index) : run_->output(asked.index);
    if (!std::isfinite(value)) {
      warn({.message = fmt::format("at {} s, probe {} has no finite value", now_.time,
                                   quote(asked.name))});
    }
    return value;
  }
  // In co-simulation, the states are seen through an ODE that is made for the occasion.
  std::optional<Ode> passing;
  Ode& ode = exchange_ ? *ode_ : passing.emplace(*run_, form_of(model_));
  if (asked.role == Role::Indicator) return ode.indicator(asked.index);
  return asked.role == Role::State ? ode.state(asked.index) : ode.rate(asked.index);
}

void Instance::set(std::uint32_t reference, double value) {
  const ModelVariable& given = variable(reference);
  const auto refuse = [&](const std::string& why, std::string help) {
    throw InputError(fmt::format("cannot set {} to {}: {}", quote(given.name), value, why),
                     std::move(help));
  };
  const char* const again = "export the model again, with --set for this value";
  if (given.role == Role::State && exchange_) return ode().set_state(given.index, value);
  if (!std::isfinite(value)) refuse("that is not finite", "");
  if (given.role != Role::Input && given.role != Role::Parameter && given.role != Role::Constant)
    refuse("only inputs and parameters can be set", "");
  if (value == now_.wanted.values[reference]) return;
  if (given.role == Role::Constant) refuse("this FMU was compiled for one value of it", again);
  if (value < given.least || value > given.most)
    refuse(fmt::format("this FMU holds only from {} to {}", given.least, given.most), again);
  if (now_.phase < Phase::Running) {
    drop_run();
  } else if (given.role == Role::Parameter) {
    refuse("a parameter is fixed once the run has started", "reset the FMU first");
  } else {
    require(Phase::Running, "take an input");
    exchange_ ? ode_->set_input(given.index, value) : run_->set_input(given.index, value);
  }
  now_.wanted.values[reference] = value;
}

void Instance::step(double from, double length) {
  require(Phase::Running, "take a step");
  if (exchange_) throw InputError("an instance for model exchange takes no steps of its own");
  const double to = from + length;
  const double slack = step_slack * length + time_slack * std::abs(to);
  if (!(length >= 0) || !std::isfinite(to))
    throw InputError(fmt::format("cannot take a step of {} s from {} s", length, from));
  if (std::abs(from - now_.time) > slack) {
    throw InputError(fmt::format("cannot step from {} s, as the FMU is at {} s", from, now_.time),
                     "to go back, restore a state that was saved then");
  }
  if (to > now_.stop + slack)
    throw InputError(fmt::format("cannot step to {} s, past the stop time of {} s", to, now_.stop));
  now_.phase = Phase::Failed;
  run_->advance_to(to - now_.start);
  now_.phase = Phase::Running;
  now_.time = to;
  if (const auto& doubt = run_->doubt(); doubt && !std::exchange(doubted_, true)) warn(*doubt);
}

Ode& Instance::ode() {
  if (!exchange_) throw InputError("this call is for model exchange, and not for co-simulation");
  require(Phase::Running, "be integrated");
  return *ode_;
}

void Instance::set_time(double time) {
  // Some importers give the start time in this way too.
  if (now_.phase >= Phase::Running || time != now_.start) ode().set_time(time - now_.start);
  now_.time = time;
}

std::optional<double> Instance::pass_event() {
  // The importer's time of a known event may have been rounded on its way from the model's.
  const double next = ode().next_event();
  if (std::abs(now_.start + next - now_.time) <= instant(now_.time)) ode_->set_time(next);
  ode_->pass_event();
  const double time = now_.start + ode_->next_event();
  return std::isfinite(time) ? std::optional(time) : std::nullopt;
}

bool Instance::has_event() {
  return std::ranges::any_of(references(Role::Indicator),
                             [&](std::uint32_t reference) { return get(reference) < 0; });
}

std::vector<std::uint32_t> Instance::references(Role role) const {
  std::vector<std::uint32_t> found;
  for (std::uint32_t k = 0; k < model_.variables.size(); ++k) {
    if (model_.variables[k].role == role) found.push_back(k);
  }
  return found;
}

void Instance::get_nominals(std::span<double> nominals) const {
  const auto states = references(Role::State);
  require_count(nominals.size(), states.size());
  for (std::size_t k = 0; k < states.size(); ++k) nominals[k] = model_.variables[states[k]].nominal;
}

Record Instance::state() {
  if (now_.phase == Phase::Failed) require(Phase::Running, "give its state");
  Record record;
  Archive archive = Archive::writing(record);
  archive.write(token_, exchange_, now_, run_ != nullptr);
  if (!run_) return record;
  archive.write(run_->experiment());
  exchange_ ? archive(*ode_) : archive.write(run_->state());
  return record;
}

void Instance::restore(const Record& state) {
  Archive archive = Archive::reading(state);
  std::string token;
  bool exchange = false;
  archive(token, exchange);
  if (token != token_ || exchange != exchange_)
    throw InputError("the state is of another FMU, or of the other kind of interface");
  Now saved;
  bool running = false;
  archive(saved, running);
  // Neither a failure nor a doubt belongs to the run that goes on from the state.
  if (std::exchange(now_.phase, Phase::Failed) == Phase::Failed || doubted_) drop_run();
  if (running) {
    Experiment experiment;
    archive(experiment);
    if (!run_ || run_->experiment() != experiment) start_run(experiment);
    Run::State reached = run_->state();
    exchange_ ? archive(*ode_) : archive(reached);
    run_->restore(reached);
  } else {
    drop_run();
  }
  now_ = std::move(saved);
}

}  // namespace galvo::fmu

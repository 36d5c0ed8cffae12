// An instance of an FMU, in the terms that FMI 2 and FMI 3 share.
#pragma once

#include <filesystem>
#include <functional>

#include "fmu/ode.hpp"

namespace galvo::fmu {

/// Both versions give these the same numbers.
enum class Status : int { Ok, Warning, Discard, Error };

/// The category of a message, by its status.
constexpr std::array<const char*, 4> log_categories = {"", "logStatusWarning", "logStatusDiscard",
                                                       "logStatusError"};

using Logger = std::function<void(Status status, const std::string& message)>;

/// Runs `action`, and gives `log` whatever it throws.
[[nodiscard]] Status guarded(const Logger& log, const std::function<void()>& action) noexcept;

/// Every method may throw. `call` turns that into a status.
class Instance {
 public:
  /// `exchange` chooses model exchange, and not co-simulation.
  Instance(const std::filesystem::path& resources, std::string_view token, bool exchange,
           bool logging, Logger log);

  /// The status of `action(*this)`, whose messages go to the logger.
  template <class Action>
  [[nodiscard]] Status call(const Action& action) noexcept {
    status_ = Status::Ok;
    const Status status = guarded(filtered_, [&] { action(*this); });
    return std::max(status, status_);
  }

  /// With no `categories`, for them all. Errors are always logged.
  void set_logging(bool on, std::span<const char* const> categories);
  void set_up(std::optional<double> tolerance, double start, std::optional<double> stop);
  void enter_initialisation();
  void exit_initialisation();
  void terminate();
  void reset();

  void get(std::span<const std::uint32_t> references, std::span<double> values);
  void set(std::span<const std::uint32_t> references, std::span<const double> values);

  /// For co-simulation.
  void step(double from, double length);
  [[nodiscard]] double time() const { return now_.time; }

  /// For model exchange, once it has been initialised.
  [[nodiscard]] Ode& ode();
  void set_time(double time);
  /// Gives the time of the next event, if one is known.
  std::optional<double> pass_event();
  [[nodiscard]] bool has_event();
  /// Of the variables that have this role.
  [[nodiscard]] std::vector<std::uint32_t> references(ModelVariable::Role role) const;
  void get_nominals(std::span<double> nominals) const;

  [[nodiscard]] Record state();
  /// The state may be that of another instance of this FMU.
  void restore(const Record& state);

 private:
  enum class Phase : std::uint8_t { Instantiated, Initialising, Running, Terminated, Failed };

  /// Its state, but for that of its run.
  struct Now {
    Phase phase = Phase::Instantiated;
    Experiment wanted;  // with the inputs as they were last set
    double start = 0;
    double stop = HUGE_VAL;
    double time = 0;
  };
  friend void serialise(Archive& archive, Now& serialised);

  void require(Phase phase, const char* action) const;
  [[nodiscard]] const ModelVariable& variable(std::uint32_t reference) const;
  [[nodiscard]] double get(std::uint32_t reference);
  void set(std::uint32_t reference, double value);
  void start_run(const Experiment& experiment);
  void drop_run();
  void prepare();
  void warn(const Diagnostic& diagnostic);

  Logger log_;
  Logger filtered_;
  std::array<bool, log_categories.size()> logs_{};
  Status status_ = Status::Ok;
  std::string token_;
  CompiledModel model_;
  bool exchange_;
  Now now_;
  std::unique_ptr<Run> run_;  // made when it is first needed
  std::unique_ptr<Ode> ode_;
  bool doubted_ = false;
};

}  // namespace galvo::fmu

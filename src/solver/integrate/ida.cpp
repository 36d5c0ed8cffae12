#include "solver/integrate/ida.hpp"

#include <ida/ida.h>
#include <sundials/sundials_nonlinearsolver.h>

#include <algorithm>
#include <cmath>
#include <exception>
#include <new>
#include <stdexcept>
#include <utility>

#include "solver/integrate/vector.hpp"

namespace galvo {
namespace {

/// At a low order, IDA may double its step, fail, and fall back to the same length, over and over.
/// A higher order would end that, but needs several equal steps to settle in. So after this many
/// such failures, each soon after the last, the length is kept for a while.
constexpr int most_relapses = 3;
constexpr int steps_kept_equal = 8;
constexpr int highest_low_order = 2;

void require(int flag) {
  if (flag == IDA_MEM_FAIL) throw std::bad_alloc();
  if (flag < 0) throw std::logic_error("IDA refused a call that should always succeed");
}

double power_of_two_in(double length) { return std::exp2(std::floor(std::log2(length) + 1e-7)); }

struct ContextDeleter {
  void operator()(SUNContext context) const { SUNContext_Free(&context); }
};

SUNContext make_quiet_context() {
  SUNContext context = nullptr;
#if SUNDIALS_VERSION_MAJOR >= 7
  if (SUNContext_Create(SUN_COMM_NULL, &context) != 0) throw std::bad_alloc();
  SUNContext_ClearErrHandlers(context);
  SUNLogger logger = nullptr;
  SUNContext_GetLogger(context, &logger);
  SUNLogger_SetWarningFilename(logger, "/dev/null");
#else
  if (SUNContext_Create(nullptr, &context) != 0) throw std::bad_alloc();
#endif
  return context;
}

}  // namespace

struct Ida::State {
  State(std::size_t size, Client& user)
      : client(user),
        context(make_quiet_context()),
        y(make_vector(size, context.get())),
        rates(make_vector(size, context.get())),
        sample(make_vector(size, context.get())) {}
  State(const State&) = delete;
  State& operator=(const State&) = delete;
  ~State() {
    IDAFree(&memory);
    SUNNonlinSolFreeEmpty(corrector);
  }

  template <class Action>
  int guarded(const Action& action) noexcept {
    try {
      return action();
    } catch (...) {
      failure = std::current_exception();
      return -1;
    }
  }

  static int weigh(N_Vector y, N_Vector weights, void* self) {
    auto& state = *static_cast<State*>(self);
    return state.guarded([&] {
      state.client.weigh(entries(y), entries(weights));
      return 0;
    });
  }

  static int correct(SUNNonlinearSolver solver, N_Vector /*guess*/, N_Vector correction,
                     N_Vector weights, double /*tolerance*/, sunbooleantype /*set_up*/,
                     void* memory) {
    auto& state = *static_cast<State*>(solver->content);
    StepEquation equation{.correction = entries(correction), .weights = entries(weights)};
    N_Vector y = nullptr;
    N_Vector rates = nullptr;
    N_Vector unused = nullptr;
    void* user = nullptr;
    IDAGetNonlinearSystemData(memory, &equation.time, &y, &rates, &unused, &unused, &unused,
                              &equation.s, &user);
    equation.y = entries(y);
    equation.rates = entries(rates);
    return state.guarded([&] { return state.client.correct(equation) ? 0 : SUN_NLS_CONV_RECVR; });
  }

  /// Takes in the step that has just been made.
  void watch_for_relapses(int order) {
    long failed = 0;
    IDAGetNumErrTestFails(memory, &failed);
    ++steps_since_failure;
    if (failed == failures) return;
    double length = 0;
    IDAGetLastStep(memory, &length);
    const bool again = order <= highest_low_order && steps_since_failure <= steps_kept_equal &&
                       length > failed_length / 2 && length < 2 * failed_length;
    relapses = again ? relapses + 1 : 1;
    failures = failed;
    failed_length = length;
    steps_since_failure = 0;
  }

  [[nodiscard]] bool keeps_length() const {
    return relapses >= most_relapses && steps_since_failure < steps_kept_equal;
  }

  Client& client;
  std::unique_ptr<std::remove_pointer_t<SUNContext>, ContextDeleter> context;
  OwnedVector y;
  OwnedVector rates;
  OwnedVector sample;
  void* memory = nullptr;
  SUNNonlinearSolver corrector = nullptr;
  std::exception_ptr failure;
  double time = 0;
  double stop = 0;
  bool on_grid = false;
  long failures = 0;         // of the error test
  double failed_length = 0;  // that the last of them led to
  long steps_since_failure = 0;
  int relapses = 0;
};

Ida::Ida(std::size_t size, Client& client, bool on_grid)
    : state_(std::make_unique<State>(size, client)) {
  State& s = *state_;
  s.on_grid = on_grid;
  s.memory = IDACreate(s.context.get());
  s.corrector = SUNNonlinSolNewEmpty(s.context.get());
  if (s.memory == nullptr || s.corrector == nullptr) throw std::bad_alloc();
  s.corrector->content = &s;
  s.corrector->ops->gettype = [](SUNNonlinearSolver) { return SUNNONLINEARSOLVER_ROOTFIND; };
  s.corrector->ops->setsysfn = [](SUNNonlinearSolver, SUNNonlinSolSysFn) { return 0; };
  s.corrector->ops->solve = State::correct;
#if SUNDIALS_VERSION_MAJOR < 7
  require(
      IDASetErrHandlerFn(s.memory, [](int, const char*, const char*, char*, void*) {}, nullptr));
#endif
  // Only IDA's own correctors ask for the residual.
  const auto residual = [](double, N_Vector, N_Vector, N_Vector, void*) { return -1; };

  require(IDAInit(s.memory, residual, 0, s.y.get(), s.rates.get()));
  require(IDASetUserData(s.memory, &s));
  require(IDAWFtolerances(s.memory, State::weigh));
  require(IDASetNonlinearSolver(s.memory, s.corrector));
  require(IDASetMaxErrTestFails(s.memory, 60));
  require(IDASetMaxConvFails(s.memory, 60));
}

Ida::~Ida() = default;

void Ida::restart(std::span<const double> y, std::span<const double> rates, double first_step,
                  double stop) {
  State& s = *state_;
  std::ranges::copy(y, entries(s.y.get()).begin());
  std::ranges::copy(rates, entries(s.rates.get()).begin());
  require(IDAReInit(s.memory, 0, s.y.get(), s.rates.get()));
  require(IDASetInitStep(s.memory, s.on_grid ? power_of_two_in(first_step) : first_step));
  require(IDASetStopTime(s.memory, stop));
  s.time = 0;
  s.failures = s.relapses = 0;
  s.stop = stop;
}

bool Ida::step(double longest) {
  State& s = *state_;
  // IDA's own limit only stops a step from growing, so a limit that falls needs a stop time.
  double next = 0;
  IDAGetCurrentStep(s.memory, &next);
  if (s.on_grid && longest > 0) longest = power_of_two_in(longest);
  IDASetMaxStep(s.memory, longest);
  double wanted = longest > 0 && next > 1.01 * longest ? longest : next;
  if (s.on_grid && s.time > 0) wanted = power_of_two_in(wanted);
  const bool cut = wanted < (1 - 1e-7) * next && s.time + (s.on_grid ? 1.01 : 2) * wanted < s.stop;
  IDASetStopTime(s.memory, cut ? s.time + wanted : s.stop);
  // The step grows only if it could do so by the second factor, which is usually 2.
  IDASetEtaFixedStepBounds(s.memory, 1, s.keeps_length() ? HUGE_VAL : 2);
  const int flag = IDASolve(s.memory, s.stop, &s.time, s.y.get(), s.rates.get(), IDA_ONE_STEP);
  if (s.failure) std::rethrow_exception(std::exchange(s.failure, nullptr));
  s.watch_for_relapses(order());
  return flag >= 0;
}

double Ida::time() const { return state_->time; }
bool Ida::stopped() const { return state_->time >= state_->stop; }
std::span<const double> Ida::state() const { return entries(state_->y.get()); }
std::span<const double> Ida::rates() const { return entries(state_->rates.get()); }

int Ida::order() const {
  int order = 0;
  IDAGetLastOrder(state_->memory, &order);
  return order;
}

std::span<const double> Ida::interpolate(double time, int derivative,
                                         std::span<const std::uint32_t> only) {
  combine_only(state_->sample.get(), only);
  require(IDAGetDky(state_->memory, time, derivative, state_->sample.get()));
  return entries(state_->sample.get());
}

}  // namespace galvo

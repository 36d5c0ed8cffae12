/* The fixed-step schemes of the C export. This text is C99 and C++ at once. c_scheme.cpp copies the
 * sections that a model needs into its file, and c_runner.cpp compiles them all, so that the error
 * which is measured is that of the very code that is written.
 *
 * In the copy, `Model` becomes the model's own type. A line that begins `if (self->has.NAME)` is left
 * out, or loses that condition. Of sections that are alternatives, the functions lose the part of
 * their names from "_by_" on. */

/* == copy == */
static void copy(double *to, const double *from, int count) {
  for (int i = 0; i < count; ++i) to[i] = from[i];
}

/* == delays == */
static double *past(Model *self, int delay, double step) {
  return &self->history[delay][(int)fmod(step, HISTORY)];
}

/* Reads each delayed value from its history, on a straight line between two steps. */
static void recall(Model *self) {
  for (int d = 0; d < DELAYS; ++d) {
    const double place = fmax(self->t / STEP - LAGS[d], 0.0);
    const double before = *past(self, d, floor(place));
    self->delayed[d] = before + (place - floor(place)) * (*past(self, d, ceil(place)) - before);
  }
}

static void record(Model *self) {
  find_sent(self);
  for (int d = 0; d < DELAYS; ++d) *past(self, d, self->steps) = self->sent[d];
}

/* == time == */
static void set_time(Model *self, double t) {
  self->t = t;
  if (self->has.delays) recall(self);
}

/* == jacobian == */
static void update_jacobian(Model *self) {
  for (int i = 0; i < SOLVED; ++i) {
    for (int j = 0; j < SOLVED; ++j) self->jacobian[i][j] = 0.0;
  }
  linearise(self);
}

/* == exact == */
static void multiply(Model *self, Row *left, Row *right) {
  for (int i = 0; i < STATES; ++i) {
    for (int j = 0; j < STATES; ++j) {
      double sum = 0.0;
      for (int k = 0; k < STATES; ++k) sum += left[i][k] * right[k][j];
      self->product[i][j] = sum;
    }
  }
}

/* to = keep * to + add * from */
static void blend(const Model *self, Row *to, double keep, Row *from, double add) {
  (void)self;
  for (int i = 0; i < STATES; ++i) {
    for (int j = 0; j < STATES; ++j) to[i][j] = keep * to[i][j] + add * from[i][j];
  }
}

/* With A for the Jacobian and h for the step, weight[k] becomes the integral over s from 0 to h of
 * exp(A (h - s)) (s / h)^k, and growth becomes exp(A h) - I. They are summed as series for a step so
 * short that |A| h < 1/2, which is then doubled. */
static void discretise(Model *self) {
  double span = STEP;
  int halvings = 0;
  update_jacobian(self);
  for (int i = 0; i < STATES; ++i) {
    double norm = 0.0;
    for (int j = 0; j < STATES; ++j) {
      norm += fabs(self->jacobian[i][j]);
      self->term[i][j] = i == j ? 1.0 : 0.0;
    }
    for (; norm * span > 0.5 && halvings < 200; ++halvings) span /= 2.0;
  }
  for (int order = 0; order < 15; ++order) { /* term is (A h)^order / (order + 1)! */
    double factor = span;
    for (int k = 0; k < SAMPLES; ++k) {
      blend(self, self->weight[k], 1.0, self->term, factor);
      factor *= (k + 1.0) / (order + k + 2.0);
    }
    multiply(self, self->term, self->jacobian);
    blend(self, self->growth, 1.0, self->product, span);
    blend(self, self->term, 0.0, self->product, span / (order + 2.0));
  }
  for (; halvings > 0; --halvings) {
    for (int k = SAMPLES - 1; k >= 0; --k) {
      const double share = pow(0.5, k);
      multiply(self, self->growth, self->weight[k]);
      blend(self, self->weight[k], 2.0 * share, self->product, share);
      for (int j = 0; j < k; ++j) blend(self, self->weight[k], 1.0, self->weight[j], (j == 0 ? 1 : k) * share);
    }
    multiply(self, self->growth, self->growth);
    blend(self, self->growth, 2.0, self->product, 1.0);
  }
}

/* == parabola == */
/* Fits a parabola in time to the rates, at the three points of Gauss's rule and with the state held.
 * slope[k] becomes its coefficient of (s / h)^k. */
static void fit_rates(Model *self, double span) {
  const double t = self->t;
  const double off = 0.3872983346207417; /* sqrt(0.15) */
  for (int k = 0; k < 3; ++k) {
    set_time(self, t + (0.5 + (k - 1) * off) * span);
    evaluate(self);
    copy(self->slope[k], self->f, STATES);
  }
  for (int i = 0; i < STATES; ++i) {
    const double middle = self->slope[1][i];
    const double tilt = (self->slope[2][i] - self->slope[0][i]) / (2.0 * off);
    const double bend = (self->slope[2][i] - 2.0 * middle + self->slope[0][i]) / (2.0 * off * off);
    self->slope[0][i] = middle - tilt / 2.0 + bend / 4.0;
    self->slope[1][i] = tilt - bend;
    self->slope[2][i] = bend;
  }
}

/* == exact_step == */
/* The exact solution of the linear equations, a whole step later. */
static int advance_by_exponential(Model *self, double span) {
  if (self->has.waveforms) fit_rates(self, span);
  if (self->has.no_waveforms) (void)span;
  if (self->has.no_waveforms) evaluate(self);
  if (self->has.no_waveforms) copy(self->slope[0], self->f, STATES);
  for (int k = 0; k < SAMPLES; ++k) {
    for (int i = 0; i < STATES; ++i) {
      for (int j = 0; j < STATES; ++j) self->y[i] += self->weight[k][i][j] * self->slope[k][j];
    }
  }
  return 0;
}

/* == junctions == */
/* Newton's method would overshoot far up the exponential of a junction. So a move that raises an
 * exponent from where its current counts is cut to the logarithm of that rise, as in SPICE. */
static void limit_junctions(Model *self) {
  const double negligible = -25.0;
  double share = 1.0;
  copy(self->last_exponent, self->exponent, JUNCTIONS);
  find_exponents(self);
  for (int j = 0; j < JUNCTIONS; ++j) {
    const double from = self->last_exponent[j];
    const double edge = fmax(from, negligible);
    const double rise = self->exponent[j] - edge;
    if (rise > 2.0 && from < 0.0) share = fmin(share, (edge + log(1.0 + rise) - from) / (self->exponent[j] - from));
  }
  for (int i = 0; i < SOLVED; ++i) self->y[FIRST + i] -= (1.0 - share) * self->change[i] * SIZES[i];
}

/* == implicit_rows == */
/* Makes the rates into the equations of an implicit stage: f - (y - base) / span = 0. */
static void add_stage_terms(Model *self) {
  for (int i = 0; i < STATES; ++i) {
    self->f[i] -= (self->y[i] - self->base[i]) / self->span;
    self->jacobian[i][i] -= 1.0 / self->span;
  }
}

/* == newton == */
/* Newton's equations, with each unknown in units of its size and each row's largest entry 1. */
static void scale_equations(Model *self) {
  for (int i = 0; i < SOLVED; ++i) {
    double largest = 1e-300;
    for (int j = 0; j < SOLVED; ++j) {
      self->jacobian[i][j] *= SIZES[j];
      largest = fmax(largest, fabs(self->jacobian[i][j]));
    }
    for (int j = 0; j < SOLVED; ++j) self->jacobian[i][j] /= largest;
    self->change[i] = -self->f[FIRST + i] / largest;
  }
}

static void swap(double *a, double *b) {
  const double kept = *a;
  *a = *b;
  *b = kept;
}

/* Solves them in place, by Gaussian elimination. An unknown that nothing decides stays as it is. */
static void eliminate(Model *self) {
  for (int k = 0; k < SOLVED; ++k) {
    int pivot = k;
    for (int i = k + 1; i < SOLVED; ++i) {
      if (fabs(self->jacobian[i][k]) > fabs(self->jacobian[pivot][k])) pivot = i;
    }
    for (int j = k; j < SOLVED; ++j) swap(&self->jacobian[k][j], &self->jacobian[pivot][j]);
    swap(&self->change[k], &self->change[pivot]);
    for (int i = k + 1; i < SOLVED; ++i) {
      if (self->jacobian[i][k] == 0.0) continue;
      const double factor = self->jacobian[i][k] / self->jacobian[k][k];
      for (int j = k + 1; j < SOLVED; ++j) self->jacobian[i][j] -= factor * self->jacobian[k][j];
      self->change[i] -= factor * self->change[k];
    }
  }
  for (int k = SOLVED - 1; k >= 0; --k) {
    for (int j = k + 1; j < SOLVED; ++j) self->change[k] -= self->jacobian[k][j] * self->change[j];
    self->change[k] = self->jacobian[k][k] == 0.0 ? 0.0 : self->change[k] / self->jacobian[k][k];
  }
}

/* Newton's method, for the unknowns from FIRST on. Gives 1 if it does not converge. */
static int solve(Model *self) {
  const double tolerance = 1e-6; /* on the last move, so the error is about the square of this */
  for (int iteration = 0; iteration < ITERATIONS; ++iteration) {
    int converged = 1;
    evaluate(self);
    update_jacobian(self);
    if (self->has.implicit) add_stage_terms(self);
    if (self->has.junctions) find_exponents(self);
    scale_equations(self);
    eliminate(self);
    for (int i = 0; i < SOLVED; ++i) {
      self->y[FIRST + i] += self->change[i] * SIZES[i];
      converged &= fabs(self->change[i]) <= tolerance * (1.0 + fabs(self->y[FIRST + i]) / SIZES[i]);
    }
    if (converged) return 0;
    if (self->has.junctions) limit_junctions(self);
  }
  return 1;
}

/* == explicit_step == */
/* The classical Runge-Kutta method, of order 4. */
static int advance_by_runge_kutta(Model *self, double span) {
  static const double node[4] = {0.0, 0.5, 0.5, 1.0};
  const double t = self->t;
  int failed = 0;
  copy(self->first, self->y, STATES);
  for (int s = 0; s < 4; ++s) {
    for (int i = 0; s > 0 && i < STATES; ++i) self->y[i] = self->first[i] + node[s] * span * self->f[i];
    set_time(self, t + node[s] * span);
    if (self->has.newton) failed |= solve(self);
    evaluate(self);
    copy(self->slope[s], self->f, STATES);
  }
  for (int i = 0; i < STATES; ++i) {
    const double middle = self->slope[1][i] + self->slope[2][i];
    self->y[i] = self->first[i] + span * (self->slope[0][i] + 2.0 * middle + self->slope[3][i]) / 6.0;
  }
  if (self->has.newton) failed |= solve(self);
  return failed;
}

/* == implicit_step == */
/* The diagonally implicit Runge-Kutta method of R. Alexander (SIAM J. Numer. Anal. 14, 1977). It is
 * of order 3 and L-stable, so what is much faster than the step simply dies away. */
static int advance_by_implicit_stages(Model *self, double span) {
  static const double node[3] = {0.435866521508459, 0.7179332607542295, 1.0};
  static const double weight[3][2] = {{0.0, 0.0}, {0.2820667392457705, 0.0}, {1.20849664917601, -0.644363170684469}};
  const double t = self->t;
  int failed = 0;
  copy(self->first, self->y, STATES);
  self->span = node[0] * span;
  for (int s = 0; s < 3; ++s) {
    copy(self->base, self->first, STATES);
    for (int k = 0; k < s; ++k) {
      for (int i = 0; i < STATES; ++i) self->base[i] += span * weight[s][k] * self->slope[k][i];
    }
    set_time(self, t + node[s] * span);
    failed |= solve(self);
    for (int i = 0; i < STATES; ++i) self->slope[s][i] = (self->y[i] - self->base[i]) / self->span;
  }
  return failed;
}

/* == instants == */
/* After a jump, the unknowns are made to agree by a few steps of Euler's backward method that last
 * an INSTANT. The first takes any impulse. This takes back the time that they have passed. */
static void take_back(Model *self, int instants) {
  for (int i = 0; i < STATES; ++i) self->y[i] -= instants * (self->y[i] - self->base[i]);
}

/* == smooth_settling == */
static int settle_by_two_instants(Model *self) {
  int failed = 0;
  self->span = INSTANT;
  for (int instant = 0; instant < 2; ++instant) {
    copy(self->base, self->y, STATES);
    failed = solve(self);
  }
  take_back(self, 2);
  return failed;
}

/* == modes == */
/* Moves the first `most` of the modes that a rule would change. Gives whether there were any. */
static int adopt(Model *self, void (*rule)(Model *), int most) {
  int moved = 0;
  copy(self->next, self->mode, MODES);
  rule(self);
  for (int j = 0; j < MODES && moved < most; ++j) {
    moved += self->next[j] != self->mode[j];
    self->mode[j] = self->next[j];
  }
  return moved > 0;
}

/* Finds modes that agree with the solution that they give. All the wrong ones move at first, and
 * then only the first of them, which cannot cycle in a passive model (Murty's rule). */
static int settle_by_pivoting(Model *self) {
  int failed = 0;
  if (self->has.implicit) self->span = INSTANT;
  for (int rounds = 1; rounds <= ROUNDS; ++rounds) {
    int moved = 0;
    if (self->has.implicit) copy(self->base, self->y, STATES);
    for (int pass = 0; pass < PIVOTS; ++pass) {
      if (self->has.newton) failed = solve(self);
      if (!adopt(self, choose_modes, pass < PIVOTS / 3 ? MODES : 1)) break;
      moved = 1;
    }
    if (self->has.memory) moved |= adopt(self, remember, MODES);
    if (moved || rounds == 1) continue;
    if (self->has.implicit) take_back(self, rounds);
    break;
  }
  return failed;
}

/* == events == */
static int has_passed_guard(Model *self) {
  int passed = 0;
  find_guards(self);
  for (int j = 0; j < GUARDS; ++j) passed |= self->guard[j] > 0.0;
  return passed;
}

/* The last advance, from `origin`, has passed a guard. This takes it again, to just past the first
 * such crossing, which it finds by false position in the Illinois form. */
static int locate_event(Model *self, double origin, int failed) {
  double early = 0.0;
  double late = self->t - origin;
  int last = 0; /* which of the two has moved last */
  copy(self->after, self->guard, GUARDS);
  for (int pass = 0; pass <= REFINEMENTS; ++pass) {
    double share = 1.0;
    for (int j = 0; j < GUARDS; ++j) {
      const double gap = -self->before[j];
      if (self->after[j] > 0.0) share = fmin(share, gap > 0.0 ? gap / (gap + self->after[j]) : 0.25);
    }
    const double span = fmax(early + share * (late - early) + TINY, INSTANT);
    const int found = span > late - 2.0 * TINY || pass == REFINEMENTS;
    if (found && last >= 0) break;
    copy(self->y, self->saved, UNKNOWNS);
    set_time(self, origin);
    failed = advance(self, found ? late : span);
    if (found) break;
    const int side = has_passed_guard(self) ? 1 : -1;
    copy(side > 0 ? self->after : self->before, self->guard, GUARDS);
    for (int j = 0; side == last && j < GUARDS; ++j) (side > 0 ? self->before : self->after)[j] /= 2.0;
    *(side > 0 ? &late : &early) = span;
    last = side;
  }
  return failed;
}

/* The modes are held while it advances. Up to EVENTS changes in a step are placed in time, and any
 * more wait for its end. */
static int advance_through_events(Model *self) {
  const double end = (self->steps + 1.0) * STEP;
  int failed = 0;
  for (int event = 0; event <= EVENTS && end - self->t > INSTANT; ++event) {
    const double origin = self->t;
    copy(self->saved, self->y, UNKNOWNS);
    find_guards(self);
    copy(self->before, self->guard, GUARDS);
    const int overshot = advance(self, end - origin);
    if (!has_passed_guard(self)) return failed | overshot;
    failed |= event < EVENTS ? locate_event(self, origin, overshot) : overshot;
    if (self->has.samplers) adopt(self, sample, MODES);
    failed |= settle(self);
  }
  return failed;
}

/* == run == */
static int finish(Model *self, int failed) {
  if (self->has.delays) record(self);
  find_outputs(self);
  for (int i = 0; i < UNKNOWNS; ++i) failed |= !isfinite(self->y[i]);
  return failed;
}

static int begin(Model *self) {
  int failed = 0;
  if (self->has.exact) discretise(self);
  set_time(self, 0.0);
  if (self->has.no_samplers) self->lead = TINY;
  if (self->has.modes) adopt(self, choose_modes, MODES);
  if (self->has.settling) failed |= settle(self);
  if (self->has.samplers) self->lead = TINY;
  if (self->has.samplers) adopt(self, sample, MODES);
  if (self->has.samplers) failed |= settle(self);
  return finish(self, failed);
}

static int take_step(Model *self) {
  int failed = 0;
  if (self->has.settling_inputs) failed |= settle(self);
  if (self->has.events) failed |= advance_through_events(self);
  if (self->has.whole_steps) failed |= advance(self, STEP);
  self->steps += 1.0;
  set_time(self, self->steps * STEP);
  if (self->has.ticks_at_ends) adopt(self, sample, MODES);
  if (self->has.modes_at_ends) failed |= settle(self);
  return finish(self, failed);
}

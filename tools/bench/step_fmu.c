/* Drives a co-simulation FMU of FMI 2 with a new input at each step, and reads two outputs after
   each period. It prints the CPU seconds of the quickest run, and then the outputs.

   step_fmu LIBRARY GUID RESOURCES INPUT OUTPUT OUTPUT PERIOD STEPS_IN_PERIOD <inputs */
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { most_periods = 10000, runs = 5, co_simulation = 1 };

static void *library;

static void *find(const char *name) {
  void *function = dlsym(library, name);
  if (function == NULL) exit(1);
  return function;
}

static void check(int status) {
  if (status != 0) exit(1);
}

static void ignore(void *environment, ...) { (void)environment; }

int main(int count, char **words) {
  static double inputs[most_periods], outputs[most_periods][2];
  if (count != 9 || (library = dlopen(words[1], RTLD_NOW)) == NULL) return 1;
  const unsigned input = atoi(words[4]), read[2] = {atoi(words[5]), atoi(words[6])};
  const int steps = atoi(words[8]);
  const double step = atof(words[7]) / steps;
  int periods = 0;
  while (periods < most_periods && scanf("%lf", &inputs[periods]) == 1) ++periods;

  void *(*instantiate)(const char *, int, const char *, const char *, void *, int, int) =
      find("fmi2Instantiate");
  int (*set_up)(void *, int, double, double, int, double) = find("fmi2SetupExperiment");
  int (*enter)(void *) = find("fmi2EnterInitializationMode");
  int (*leave)(void *) = find("fmi2ExitInitializationMode");
  int (*set)(void *, const unsigned *, size_t, const double *) = find("fmi2SetReal");
  int (*get)(void *, const unsigned *, size_t, double *) = find("fmi2GetReal");
  int (*do_step)(void *, double, double, int) = find("fmi2DoStep");
  void *callbacks[] = {ignore, calloc, free, NULL, NULL};

  double best = 0;
  for (int run = 0; run < runs; ++run) {
    void *fmu = instantiate("motor", co_simulation, words[2], words[3], callbacks, 0, 0);
    if (fmu == NULL) return 1;
    check(set_up(fmu, 0, 0, 0, 0, 0));
    check(enter(fmu));
    check(leave(fmu));
    const clock_t start = clock();
    for (int period = 0; period < periods; ++period) {
      check(set(fmu, &input, 1, &inputs[period]));
      for (int k = period * steps; k < (period + 1) * steps; ++k)
        check(do_step(fmu, k * step, step, 1));
      check(get(fmu, read, 2, outputs[period]));
    }
    const double seconds = (double)(clock() - start) / CLOCKS_PER_SEC;
    if (run == 0 || seconds < best) best = seconds;
  }
  printf("\n%.17g 0\n", best);
  for (int k = 0; k < periods; ++k) printf("%.17g %.17g\n", outputs[k][0], outputs[k][1]);
  return 0;
}

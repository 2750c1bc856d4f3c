// Errors, logging and threads.
#include "casters.h"
#include "reckon/base/errors.h"
#include "reckon/base/log_diversion.h"
#include "reckon/base/threads.h"
#include "reckon/base/version.h"

namespace reckon::python {
namespace {

nb::handle log_receiver;

// A message may quote a user's bytes.
nb::object as_text(std::string_view message) {
  return nb::steal(PyUnicode_DecodeUTF8(message.data(), static_cast<Py_ssize_t>(message.size()), "backslashreplace"));
}

template <class Kind>
bool is(const Error& error) {
  return dynamic_cast<const Kind*>(&error) != nullptr;
}

const char* class_for(const Error& error) {
  if (is<InvalidArgument>(error)) return "InvalidArgumentError";
  if (is<NotFound>(error)) return "NotFoundError";
  if (is<FailedPrecondition>(error)) return "FailedPreconditionError";
  if (is<OutOfRange>(error)) return "OutOfRangeError";
  if (is<ResourceExhausted>(error)) return "ResourceExhaustedError";
  if (is<Unimplemented>(error)) return "UnimplementedError";
  if (is<DataLoss>(error)) return "DataLossError";
  if (is<PeerLost>(error)) return "UnavailableError";
  if (is<NanLossDuringTraining>(error)) return "NanLossDuringTrainingError";
  return "UnknownError";
}

void translate(const std::exception_ptr& thrown, void*) {
  try {
    std::rethrow_exception(thrown);
  } catch (const Error& error) {
    // A daemon thread that was turned away ends without a word, as it would in Python's own code.
    if (is_shutting_down() && nb::bool_(nb::module_::import_("threading").attr("current_thread")().attr("daemon"))) {
      return PyErr_SetNone(PyExc_SystemExit);
    }
    const nb::object type = nb::module_::import_("reckon.errors").attr(class_for(error));
    PyErr_SetObject(type.ptr(), type("message"_a = as_text(error.what())).ptr());
  }
}

void pass_on(Severity severity, std::string_view message) {
  if (is_shutting_down()) return;
  const InPython locked;
  try {
    log_receiver(severity, as_text(message));
  } catch (nb::python_error& error) {
    // The library may log from a destructor. Ctrl-C is raised again at the next chance.
    error.matches(PyExc_KeyboardInterrupt) ? PyErr_SetInterrupt() : error.discard_as_unraisable(log_receiver);
  }
}

}  // namespace

void bind_base(nb::module_& m) {
  nb::register_exception_translator(translate);
  nb::module_::import_("atexit").attr("register")(nb::cpp_function(begin_shutdown));

  nb::enum_<Severity>(m, "Severity")
      .value("INFO", Severity::kInfo)
      .value("NOTICE", Severity::kNotice)
      .value("WARNING", Severity::kWarning)
      .value("ERROR", Severity::kError);
  m.def("divert_log", [](const nb::callable& receiver) {
    log_receiver = receiver.inc_ref();
    divert_log(pass_on);
  });

  m.def("version", version);
  m.def("num_threads", num_threads);
  m.def("set_num_threads", set_num_threads, Unlocked());
}

}  // namespace reckon::python

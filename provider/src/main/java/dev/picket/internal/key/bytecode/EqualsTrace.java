package dev.picket.internal.key.bytecode;

import static dev.picket.internal.key.bytecode.SymbolicValue.UNKNOWN;

import dev.picket.internal.key.bytecode.MethodBodies.Body;
import dev.picket.internal.key.bytecode.MethodBodies.Call;
import dev.picket.internal.key.bytecode.MethodBodies.Dispatch;
import dev.picket.internal.key.bytecode.SymbolicValue.Role;
import dev.picket.internal.util.Reflection;
import java.lang.classfile.Opcode;
import java.lang.classfile.instruction.FieldInstruction;
import java.lang.classfile.instruction.InvokeDynamicInstruction;
import java.lang.constant.ClassDesc;
import java.lang.constant.ConstantDesc;
import java.lang.constant.ConstantDescs;
import java.lang.constant.DirectMethodHandleDesc;
import java.lang.constant.MethodTypeDesc;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The results of one symbolic execution of {@code key.equals(other)}, where {@code key} is an
 * instance of {@code type}, and {@code other} is another object of {@code otherType}. It follows
 * calls into all code outside the JDK that receives a key, and into the key's own jar for the rest.
 */
final class EqualsTrace {
  private static final int MAX_STEPS = 200_000;
  private static final int MAX_CONSTANTS = 64;
  private static final int MAX_CALL_DEPTH = 16;
  private static final MethodTypeDesc EQUALS_TYPE =
      MethodTypeDesc.of(ConstantDescs.CD_boolean, ConstantDescs.CD_Object);
  private static final Set<String> EQUALITY_METHODS =
      Set.of("equals", "deepEquals", "equal", "areEqual", "nullSafeEquals");
  private static final Set<String> IDENTITY_METHODS =
      Set.of("requireNonNull", "cast", "doubleToLongBits", "floatToIntBits");
  private static final Set<String> SIZE_METHODS = Set.of("size", "length", "isEmpty", "signum");

  private record Invocation(Class<?> owner, Call call, List<SymbolicValue> arguments) {}

  final Set<Object> constants = new LinkedHashSet<>();
  final Set<String> readFields = new HashSet<>();

  /** Fields that are compared unchanged, or that reach code which may do so. */
  final Set<String> comparedFields = new HashSet<>();

  /** For each field that is an operand of a many-to-one operation, the name of that operation. */
  final Map<String, String> lossyOperations = new HashMap<>();

  /** The types in an {@code instanceof} or cast of {@code other}. */
  final Set<Class<?>> testedTypes = new LinkedHashSet<>();

  /** The classes that implement the overridable methods that are called on either key. */
  final Set<Class<?>> implementingClasses = new HashSet<>();

  /** Whether each field is only compared with the same field of {@code other}. */
  boolean isFieldwise = true;

  /** Whether a key reaches code that is not followed, and that can read any field. */
  boolean keyEscapes;

  boolean callsOther;
  boolean isGenerated;
  boolean readsOwnClass;
  boolean comparesClasses;
  boolean testsSubtyping;
  boolean canReturnTrue;

  private final MethodBodies bodies;
  private final Class<?> type;
  private final Class<?> otherType;
  private final Map<Invocation, SymbolicValue> results = new HashMap<>();
  private int stepCount;
  private int callDepth;

  private EqualsTrace(MethodBodies bodies, Class<?> type, Class<?> otherType) {
    this.bodies = bodies;
    this.type = type;
    this.otherType = otherType;
  }

  /** Returns null if the bytecode is unavailable, unsupported, or longer than {@code MAX_STEPS}. */
  static @Nullable EqualsTrace run(MethodBodies bodies, Class<?> type, Class<?> otherType) {
    try {
      Body body = bodies.findBody(type, "equals", EQUALS_TYPE);
      if (body == null) {
        return null;
      }
      var trace = new EqualsTrace(bodies, type, otherType);
      var keys = List.of(SymbolicValue.ofRole(Role.THIS), SymbolicValue.ofRole(Role.OTHER));
      trace.canReturnTrue =
          !BytecodeInterpreter.run(trace, body, keys).equals(SymbolicValue.ofBoolean(false));
      return trace;
    } catch (RuntimeException | LinkageError _) {
      return null;
    }
  }

  void countStep() {
    if (++stepCount > MAX_STEPS) {
      throw new IllegalArgumentException("equals takes more than " + MAX_STEPS + " steps");
    }
  }

  SymbolicValue loadConstant(ConstantDesc constant) {
    if ((constant instanceof String || constant instanceof Number)
        && constants.size() < MAX_CONSTANTS) {
      constants.add(constant);
    }
    return constant instanceof Integer number ? SymbolicValue.ofConstant(number) : UNKNOWN;
  }

  SymbolicValue readField(SymbolicValue holder, String name) {
    if (!holder.isKey()) {
      return derive(holder);
    }
    readFields.add(name);
    return SymbolicValue.ofFields(Set.of(name));
  }

  SymbolicValue readStatic(Class<?> referrer, FieldInstruction access) {
    Class<?> owner = MethodBodies.loadClass(referrer, access.owner().asSymbol());
    return owner == null ? UNKNOWN : bodies.findStaticLambdas(owner, access.name().stringValue());
  }

  /** Returns the result of an operation on {@code value} that is not known to lose information. */
  SymbolicValue derive(SymbolicValue value) {
    return testValue(value).withoutKeys();
  }

  /** Returns {@code value}, on which a branch depends. */
  SymbolicValue testValue(SymbolicValue value) {
    isFieldwise &= !value.hasFields();
    return value;
  }

  void recordEscape(SymbolicValue value) {
    comparedFields.addAll(value.fields());
    keyEscapes |= value.isKey();
    isFieldwise &= !value.hasFields() && !value.isKey();
  }

  /** Returns the result of {@code value instanceof name}. */
  SymbolicValue testType(Class<?> referrer, SymbolicValue value, ClassDesc name) {
    Class<?> tested = value.isKey() ? MethodBodies.loadClass(referrer, name) : null;
    if (tested != null && value.isExactly(Role.OTHER)) {
      testedTypes.add(tested);
      return SymbolicValue.ofBoolean(tested.isAssignableFrom(otherType));
    }
    return tested != null && value.isExactly(Role.THIS)
        ? SymbolicValue.ofBoolean(tested.isAssignableFrom(type))
        : UNKNOWN;
  }

  /** Returns false if the operands are known to differ, and otherwise an unknown value. */
  SymbolicValue compare(SymbolicValue left, SymbolicValue right) {
    if (areRoles(left, right, Role.THIS, Role.OTHER)) {
      return SymbolicValue.ofBoolean(false);
    }
    if (otherType != type && areRoles(left, right, Role.THIS_CLASS, Role.OTHER_CLASS)) {
      comparesClasses = true;
      return SymbolicValue.ofBoolean(false);
    }
    left.fields().stream().filter(right.fields()::contains).forEach(comparedFields::add);
    isFieldwise &= left.fields().equals(right.fields()) && left.fields().size() <= 1;
    return UNKNOWN;
  }

  private static boolean areRoles(SymbolicValue left, SymbolicValue right, Role a, Role b) {
    return (left.isExactly(a) && right.isExactly(b)) || (left.isExactly(b) && right.isExactly(a));
  }

  SymbolicValue convert(Opcode opcode, SymbolicValue value) {
    return switch (opcode) {
      case D2I, D2L, D2F, F2I, F2L -> recordLoss(value, "a narrowing conversion");
      default -> derive(value);
    };
  }

  SymbolicValue compute(Opcode opcode, SymbolicValue left, SymbolicValue right) {
    SymbolicValue operands = left.merge(right);
    boolean mixesFields = left.hasFields() && right.hasFields() && operands.fields().size() > 1;
    return switch (opcode) {
      // EqualsProbe tests each set bit, so masks and packed flags need not be rejected here.
      case IAND, LAND, IOR, LOR, ISHL, LSHL, ISHR, LSHR, IUSHR, LUSHR -> derive(operands);
      // EqualsProbe also shifts pairs of integers, so a length such as end - start is allowed.
      case ISUB -> derive(operands);
      // A difference of one field is a comparison, as in compareTo.
      case IADD, LADD, LSUB, FSUB, DSUB, IXOR, LXOR ->
          mixesFields ? recordLoss(operands, "arithmetic") : derive(operands);
      default -> recordLoss(operands, "arithmetic");
    };
  }

  private SymbolicValue recordLoss(SymbolicValue operands, String operation) {
    operands.fields().forEach(field -> lossyOperations.putIfAbsent(field, operation));
    isFieldwise &= !operands.hasFields();
    return UNKNOWN;
  }

  SymbolicValue invokeDynamic(InvokeDynamicInstruction call, List<SymbolicValue> arguments) {
    SymbolicValue merged = SymbolicValue.mergeAll(arguments);
    if (MethodBodies.findLambda(call) instanceof DirectMethodHandleDesc lambda) {
      return merged.merge(SymbolicValue.ofLambda(lambda));
    }
    if (call.name().equalsString("typeSwitch") && arguments.getFirst().isKey()) {
      return selectCase(call, arguments);
    }
    isGenerated |=
        callDepth == 0
            && call.name().equalsString("equals")
            && call.bootstrapMethod().owner().displayName().equals("ObjectMethods");
    if (merged.isKey()) {
      recordEscape(merged);
    }
    return derive(merged);
  }

  /** Returns the index of the first label of a pattern switch that matches a key. */
  private SymbolicValue selectCase(InvokeDynamicInstruction call, List<SymbolicValue> arguments) {
    // A guard that fails restarts the switch, with an index that is no longer constant.
    if (!(arguments.getLast().constant() instanceof Integer firstIndex)) {
      return UNKNOWN;
    }
    var labels = call.bootstrapArgs();
    for (int index = firstIndex; index < labels.size(); index++) {
      Integer matches =
          labels.get(index) instanceof ClassDesc label
              ? testType(type, arguments.getFirst(), label).constant()
              : null;
      if (matches == null || matches != 0) {
        return matches == null ? UNKNOWN : SymbolicValue.ofConstant(index);
      }
    }
    return SymbolicValue.ofConstant(labels.size());
  }

  SymbolicValue invoke(Class<?> referrer, Call call, List<SymbolicValue> arguments) {
    SymbolicValue merged = SymbolicValue.mergeAll(arguments);
    if (merged.equals(UNKNOWN)) {
      return UNKNOWN;
    }
    if (call.name().equals("getClass") && call.type().parameterCount() == 0) {
      return readClass(merged);
    }
    if (call.name().equals("canEqual")
        && arguments.size() == 2
        && arguments.getFirst().isExactly(Role.OTHER)
        && arguments.getLast().isExactly(Role.THIS)) {
      // The code of other is unknown, but two keys are equal only if each accepts the other.
      return invoke(referrer, call, arguments.reversed());
    }
    Class<?> owner = MethodBodies.loadClass(referrer, call.owner());
    if (!merged.isKey()) {
      if (call.isOfEqualsBuilder("append")) {
        return compare(arguments.get(1), arguments.getLast());
      }
      if (EQUALITY_METHODS.contains(call.name())
          && arguments.size() == 2
          && !isOwnHelper(owner, call)) {
        return compare(arguments.getFirst(), arguments.getLast());
      }
      if (merged.hasFields()
          && LossyMethods.isLossy(call, arguments)
          && !(owner != null && bodies.isAccessor(owner, call))) {
        return recordLoss(merged, call.name() + "()");
      }
    }
    Body body = owner == null ? null : findBodyToFollow(owner, call, arguments, merged);
    if (body == null || callDepth == MAX_CALL_DEPTH) {
      return invokeUnknown(referrer, call, arguments, merged);
    }
    var invocation = new Invocation(body.owner(), call, List.copyOf(arguments));
    SymbolicValue result = results.putIfAbsent(invocation, UNKNOWN);
    if (result == null) {
      boolean staysFieldwise = isFieldwise && call.isOfEqualsBuilder("reflectionEquals");
      callDepth++;
      result = BytecodeInterpreter.run(this, body, arguments);
      callDepth--;
      isFieldwise |= staysFieldwise;
      results.put(invocation, result);
    }
    return result;
  }

  private SymbolicValue readClass(SymbolicValue object) {
    readsOwnClass |= object.roles().contains(Role.THIS);
    if (object.isExactly(Role.THIS)) {
      return SymbolicValue.ofRole(Role.THIS_CLASS);
    }
    return object.isExactly(Role.OTHER) ? SymbolicValue.ofRole(Role.OTHER_CLASS) : UNKNOWN;
  }

  private @Nullable Body findBodyToFollow(
      Class<?> owner, Call call, List<SymbolicValue> arguments, SymbolicValue merged) {
    if (call.dispatch() == Dispatch.VIRTUAL && arguments.getFirst().isKey()) {
      Body declared = bodies.findBody(owner, call.name(), call.type());
      if (declared != null && declared.isPrivate()) {
        return declared;
      }
      Body body =
          owner.isAssignableFrom(type) ? bodies.findBody(type, call.name(), call.type()) : null;
      if (body != null && !Set.of("equals", "canEqual").contains(call.name())) {
        implementingClasses.add(body.owner());
        callsOther |= arguments.getFirst().isExactly(Role.OTHER);
      }
      return body;
    }
    // A nested object has its own EqualsProbe, so its methods are not followed.
    boolean isOfNestedObject =
        call.dispatch() == Dispatch.VIRTUAL
            && Set.of("toString", "compareTo").contains(call.name());
    return !call.name().equals(ConstantDescs.INIT_NAME)
            && (merged.isKey() || (isOwnCode(owner) && !isOfNestedObject))
        ? bodies.findBody(owner, call.name(), call.type())
        : null;
  }

  private boolean isOwnHelper(@Nullable Class<?> owner, Call call) {
    return owner != null && call.dispatch() == Dispatch.STATIC && isOwnCode(owner);
  }

  /** Whether {@code owner} comes from the same jar or directory as a class of the key. */
  private boolean isOwnCode(Class<?> owner) {
    var source = owner.getProtectionDomain().getCodeSource();
    return !Reflection.isJdk(owner)
        && Reflection.streamHierarchy(type)
            .takeWhile(ancestor -> !Reflection.isJdk(ancestor))
            .anyMatch(
                ancestor -> Objects.equals(ancestor.getProtectionDomain().getCodeSource(), source));
  }

  private SymbolicValue invokeUnknown(
      Class<?> referrer, Call call, List<SymbolicValue> arguments, SymbolicValue merged) {
    String name = call.name();
    if (IDENTITY_METHODS.contains(name)) {
      return name.equals("cast") ? arguments.getLast() : arguments.getFirst();
    }
    if (call.owner().equals(ConstantDescs.CD_Class)) {
      testsSubtyping |=
          (name.equals("isInstance") || name.equals("isAssignableFrom"))
              && !arguments.getFirst().roles().isEmpty();
      return name.startsWith("is") ? UNKNOWN : derive(merged);
    }
    if (name.equals("equals")
        && call.dispatch() == Dispatch.SPECIAL
        && call.owner().equals(ConstantDescs.CD_Object)) {
      return compare(arguments.getFirst(), arguments.getLast());
    }
    if (!merged.lambdas().isEmpty()) {
      return merged.isKey() || merged.hasFields() ? applyLambdas(referrer, call, merged) : merged;
    }
    List<SymbolicValue> operands = arguments.stream().filter(SymbolicValue::hasFields).toList();
    if (name.startsWith("compare")
        && operands.size() == 2
        && call.owner().packageName().equals("java.lang")
        && !call.owner().displayName().equals("Comparable")) {
      return compare(operands.getFirst(), operands.getLast());
    }
    ClassDesc returnType = call.type().returnType();
    boolean mayStoreArgument =
        call.dispatch() != Dispatch.STATIC
            && !arguments.getFirst().hasFields()
            && (returnType.equals(ConstantDescs.CD_void)
                || returnType.equals(call.owner())
                || name.equals("add"));
    // In a chain of builder calls, the receiver has the fields of the earlier calls.
    boolean mayCompare =
        operands.size() > 1
            && Stream.of(operands.getFirst(), operands.get(operands.size() - 2))
                .anyMatch(operand ->
                    !Collections.disjoint(operand.fields(), operands.getLast().fields()));
    if (merged.isKey() || mayStoreArgument || mayCompare) {
      recordEscape(merged);
    }
    SymbolicValue result = derive(merged);
    return SIZE_METHODS.contains(name) ? UNKNOWN : result;
  }

  /** Assumes that library code passes any of its arguments to each lambda that it receives. */
  private SymbolicValue applyLambdas(Class<?> referrer, Call call, SymbolicValue merged) {
    isFieldwise = false;
    var lambdaResults = new ArrayList<SymbolicValue>();
    for (DirectMethodHandleDesc lambda : merged.lambdas()) {
      Call target = Call.of(lambda);
      var arguments = Collections.nCopies(target.getArgumentCount(), merged.withoutLambdas());
      lambdaResults.add(invoke(referrer, target, arguments));
    }
    SymbolicValue result = SymbolicValue.mergeAll(lambdaResults);
    if (call.name().equals("compare")) {
      recordEscape(result);
      return UNKNOWN;
    }
    // Some methods, such as Optional.filter, return a key instead of what the lambda returns.
    keyEscapes |= merged.isKey();
    return result;
  }
}

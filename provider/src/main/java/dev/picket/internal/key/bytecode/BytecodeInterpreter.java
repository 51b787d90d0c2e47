package dev.picket.internal.key.bytecode;

import static dev.picket.internal.key.bytecode.SymbolicValue.UNKNOWN;
import static java.util.Objects.requireNonNull;

import dev.picket.internal.key.bytecode.SymbolicValue.Role;
import java.lang.classfile.Instruction;
import java.lang.classfile.Label;
import java.lang.classfile.Opcode;
import java.lang.classfile.TypeKind;
import java.lang.classfile.attribute.CodeAttribute;
import java.lang.classfile.instruction.ArrayLoadInstruction;
import java.lang.classfile.instruction.ArrayStoreInstruction;
import java.lang.classfile.instruction.BranchInstruction;
import java.lang.classfile.instruction.ConstantInstruction;
import java.lang.classfile.instruction.ConvertInstruction;
import java.lang.classfile.instruction.ExceptionCatch;
import java.lang.classfile.instruction.FieldInstruction;
import java.lang.classfile.instruction.IncrementInstruction;
import java.lang.classfile.instruction.InvokeDynamicInstruction;
import java.lang.classfile.instruction.InvokeInstruction;
import java.lang.classfile.instruction.LoadInstruction;
import java.lang.classfile.instruction.LookupSwitchInstruction;
import java.lang.classfile.instruction.MonitorInstruction;
import java.lang.classfile.instruction.NewMultiArrayInstruction;
import java.lang.classfile.instruction.NewObjectInstruction;
import java.lang.classfile.instruction.NewPrimitiveArrayInstruction;
import java.lang.classfile.instruction.NewReferenceArrayInstruction;
import java.lang.classfile.instruction.NopInstruction;
import java.lang.classfile.instruction.OperatorInstruction;
import java.lang.classfile.instruction.ReturnInstruction;
import java.lang.classfile.instruction.StackInstruction;
import java.lang.classfile.instruction.StoreInstruction;
import java.lang.classfile.instruction.SwitchCase;
import java.lang.classfile.instruction.TableSwitchInstruction;
import java.lang.classfile.instruction.ThrowInstruction;
import java.lang.classfile.instruction.TypeCheckInstruction;
import java.lang.constant.ClassDesc;
import java.lang.constant.MethodTypeDesc;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * Runs one method on {@link SymbolicValue}s, along every path that constants do not exclude, until
 * no frame changes. It maintains the frames; an {@link EqualsTrace} evaluates the operations.
 */
final class BytecodeInterpreter {
  /** As in the JVM, a {@code long} or {@code double} takes two elements of {@code stack}. */
  private record Frame(List<SymbolicValue> stack, Map<Integer, SymbolicValue> locals) {
    Frame copy() {
      return new Frame(new ArrayList<>(stack), new HashMap<>(locals));
    }

    Frame merge(Frame other) {
      Frame merged = copy();
      for (int i = 0; i < stack.size(); i++) {
        merged.stack.set(i, stack.get(i).merge(other.stack.get(i)));
      }
      other.locals.forEach((slot, value) -> merged.locals.merge(slot, value, SymbolicValue::merge));
      return merged;
    }

    void push(SymbolicValue value, TypeKind kind) {
      stack.addAll(Collections.nCopies(kind.slotSize(), value));
    }

    void push(SymbolicValue value) {
      stack.add(value);
    }

    SymbolicValue pop(TypeKind kind) {
      SymbolicValue value = UNKNOWN;
      for (int i = 0; i < kind.slotSize(); i++) {
        value = pop();
      }
      return value;
    }

    SymbolicValue pop() {
      return stack.removeLast();
    }

    List<SymbolicValue> popArguments(MethodTypeDesc type) {
      var arguments = new ArrayList<SymbolicValue>();
      for (ClassDesc parameter : type.parameterList().reversed()) {
        arguments.addFirst(pop(TypeKind.from(parameter)));
      }
      return arguments;
    }

    /** Inserts a copy of the top {@code count} elements under the {@code skipped} below them. */
    void duplicate(int count, int skipped) {
      int start = stack.size() - count;
      stack.addAll(start - skipped, List.copyOf(stack.subList(start, stack.size())));
    }
  }

  private final EqualsTrace trace;
  private final Class<?> owner;
  private final CodeAttribute code;
  private final TreeMap<Integer, Instruction> instructions = new TreeMap<>();
  private final Map<Integer, Frame> frames = new HashMap<>();
  private final TreeSet<Integer> pendingOffsets = new TreeSet<>();
  private @Nullable SymbolicValue result;

  private BytecodeInterpreter(EqualsTrace trace, MethodBodies.Body body) {
    this.trace = trace;
    owner = body.owner();
    code = body.code();
    int offset = 0;
    for (Instruction instruction : body.listInstructions()) {
      instructions.put(offset, instruction);
      offset += instruction.sizeInBytes();
    }
  }

  /** Returns the merged results of all paths. {@code arguments} starts with any receiver. */
  static SymbolicValue run(
      EqualsTrace trace, MethodBodies.Body body, List<SymbolicValue> arguments) {
    var entry = new Frame(new ArrayList<>(), new HashMap<>());
    List<ClassDesc> parameters = body.type().parameterList();
    int receiverCount = arguments.size() - parameters.size();
    int slot = 0;
    for (int i = 0; i < arguments.size(); i++) {
      entry.locals.put(slot, arguments.get(i));
      slot += i < receiverCount ? 1 : TypeKind.from(parameters.get(i - receiverCount)).slotSize();
    }
    return new BytecodeInterpreter(trace, body).runFrom(entry);
  }

  private SymbolicValue runFrom(Frame entry) {
    mergeFrame(0, entry);
    while (pendingOffsets.pollFirst() instanceof Integer offset) {
      trace.countStep();
      Frame frame = requireNonNull(frames.get(offset)).copy();
      for (ExceptionCatch handler : code.exceptionHandlers()) {
        if (code.labelToBci(handler.tryStart()) <= offset
            && offset < code.labelToBci(handler.tryEnd())) {
          mergeFrame(handler.handler(), new Frame(List.of(UNKNOWN), frame.locals));
        }
      }
      Instruction instruction = requireNonNull(instructions.get(offset));
      if (execute(instruction, frame)) {
        mergeFrame(offset + instruction.sizeInBytes(), frame);
      }
    }
    // A method that always throws never returns true.
    return result == null ? SymbolicValue.ofBoolean(false) : result;
  }

  private void mergeFrame(Label target, Frame frame) {
    mergeFrame(code.labelToBci(target), frame);
  }

  private void mergeFrame(int offset, Frame frame) {
    Frame previous = frames.get(offset);
    Frame merged = previous == null ? frame.copy() : previous.merge(frame);
    if (!merged.equals(previous)) {
      frames.put(offset, merged);
      pendingOffsets.add(offset);
    }
  }

  /** Returns whether execution can continue with the next instruction. */
  private boolean execute(Instruction instruction, Frame frame) {
    return switch (instruction) {
      case BranchInstruction branch -> executeBranch(branch, frame);
      case TableSwitchInstruction table -> {
        executeSwitch(table.cases(), table.defaultTarget(), frame);
        yield false;
      }
      case LookupSwitchInstruction lookup -> {
        executeSwitch(lookup.cases(), lookup.defaultTarget(), frame);
        yield false;
      }
      case ReturnInstruction exit -> {
        SymbolicValue value = frame.pop(exit.typeKind());
        result = result == null ? value : result.merge(value);
        yield false;
      }
      case ThrowInstruction _ -> false;
      case TypeCheckInstruction check -> {
        SymbolicValue value = frame.pop();
        SymbolicValue isInstance = trace.testType(owner, value, check.type().asSymbol());
        boolean isCast = check.opcode() == Opcode.CHECKCAST;
        frame.push(isCast ? value : isInstance);
        yield !isCast || !isInstance.equals(SymbolicValue.ofBoolean(false));
      }
      default -> {
        executeSequential(instruction, frame);
        yield true;
      }
    };
  }

  private void executeSequential(Instruction instruction, Frame frame) {
    switch (instruction) {
      case LoadInstruction load ->
          frame.push(frame.locals.getOrDefault(load.slot(), UNKNOWN), load.typeKind());
      case StoreInstruction store -> frame.locals.put(store.slot(), frame.pop(store.typeKind()));
      case IncrementInstruction increment ->
          frame.locals.merge(increment.slot(), UNKNOWN, SymbolicValue::merge);
      case ConstantInstruction constant ->
          frame.push(trace.loadConstant(constant.constantValue()), constant.typeKind());
      case StackInstruction stack -> executeStackOperation(stack.opcode(), frame);
      case ConvertInstruction convert ->
          frame.push(
              trace.convert(convert.opcode(), frame.pop(convert.fromType())), convert.toType());
      case OperatorInstruction operator -> executeOperator(operator, frame);
      case FieldInstruction access -> executeFieldAccess(access, frame);
      case ArrayLoadInstruction load -> {
        frame.pop();
        frame.push(trace.derive(frame.pop()), load.typeKind());
      }
      case ArrayStoreInstruction store -> {
        SymbolicValue element = frame.pop(store.typeKind());
        frame.pop();
        frame.pop();
        // An array initializer, as for varargs, leaves a duplicate of the array on the stack.
        if (!frame.stack.isEmpty() && frame.stack.getLast().roles().contains(Role.NEW_ARRAY)) {
          frame.push(frame.pop().merge(element));
        } else {
          trace.recordEscape(element);
        }
      }
      case InvokeInstruction call -> {
        List<SymbolicValue> arguments = frame.popArguments(call.typeSymbol());
        if (call.opcode() != Opcode.INVOKESTATIC) {
          arguments.addFirst(frame.pop());
        }
        frame.push(
            trace.invoke(owner, MethodBodies.Call.of(call), arguments),
            TypeKind.from(call.typeSymbol().returnType()));
      }
      case InvokeDynamicInstruction call ->
          frame.push(
              trace.invokeDynamic(call, frame.popArguments(call.typeSymbol())),
              TypeKind.from(call.typeSymbol().returnType()));
      case NewObjectInstruction _ -> frame.push(UNKNOWN);
      case NewPrimitiveArrayInstruction _, NewReferenceArrayInstruction _ -> createArray(1, frame);
      case NewMultiArrayInstruction array -> createArray(array.dimensions(), frame);
      case MonitorInstruction _ -> frame.pop();
      case NopInstruction _ -> {}
      default -> throw new IllegalArgumentException("Unsupported instruction: " + instruction);
    }
  }

  private static void createArray(int dimensionCount, Frame frame) {
    for (int i = 0; i < dimensionCount; i++) {
      frame.pop();
    }
    frame.push(SymbolicValue.ofRole(Role.NEW_ARRAY));
  }

  private boolean executeBranch(BranchInstruction branch, Frame frame) {
    Opcode opcode = branch.opcode();
    SymbolicValue condition =
        switch (opcode) {
          case GOTO, GOTO_W -> SymbolicValue.ofBoolean(true);
          case IFNULL, IFNONNULL -> {
            frame.pop();
            yield UNKNOWN;
          }
          case IFEQ -> negate(trace.testValue(frame.pop()));
          case IFNE -> trace.testValue(frame.pop());
          case IFLT, IFLE, IFGT, IFGE -> trace.testValue(frame.pop()).merge(UNKNOWN);
          case IF_ACMPNE -> negate(trace.compare(frame.pop(), frame.pop()));
          default -> trace.compare(frame.pop(), frame.pop());
        };
    Integer constant = condition.constant();
    if (constant == null || constant != 0) {
      mergeFrame(branch.target(), frame);
    }
    return constant == null || constant == 0;
  }

  private static SymbolicValue negate(SymbolicValue condition) {
    return condition.constant() instanceof Integer constant
        ? SymbolicValue.ofBoolean(constant == 0)
        : UNKNOWN;
  }

  private void executeSwitch(List<SwitchCase> cases, Label defaultTarget, Frame frame) {
    Integer selector = trace.testValue(frame.pop()).constant();
    List<SwitchCase> possible =
        cases.stream().filter(arm -> selector == null || arm.caseValue() == selector).toList();
    possible.forEach(arm -> mergeFrame(arm.target(), frame));
    if (selector == null || possible.isEmpty()) {
      mergeFrame(defaultTarget, frame);
    }
  }

  private static void executeStackOperation(Opcode opcode, Frame frame) {
    switch (opcode) {
      case POP -> frame.pop();
      case POP2 -> frame.pop(TypeKind.LONG);
      case DUP -> frame.duplicate(1, 0);
      case DUP_X1 -> frame.duplicate(1, 1);
      case DUP_X2 -> frame.duplicate(1, 2);
      case DUP2 -> frame.duplicate(2, 0);
      case DUP2_X1 -> frame.duplicate(2, 1);
      case DUP2_X2 -> frame.duplicate(2, 2);
      default -> Collections.swap(frame.stack, frame.stack.size() - 1, frame.stack.size() - 2);
    }
  }

  private void executeOperator(OperatorInstruction operator, Frame frame) {
    TypeKind kind = operator.typeKind();
    Opcode opcode = operator.opcode();
    switch (opcode) {
      case ARRAYLENGTH -> {
        trace.derive(frame.pop());
        frame.push(UNKNOWN);
      }
      case INEG, LNEG, FNEG, DNEG -> frame.push(trace.derive(frame.pop(kind)), kind);
      case LCMP, FCMPL, FCMPG, DCMPL, DCMPG ->
          frame.push(trace.compare(frame.pop(kind), frame.pop(kind)));
      case LSHL, LSHR, LUSHR ->
          frame.push(trace.compute(opcode, frame.pop(), frame.pop(kind)), kind);
      default -> frame.push(trace.compute(opcode, frame.pop(kind), frame.pop(kind)), kind);
    }
  }

  private void executeFieldAccess(FieldInstruction access, Frame frame) {
    TypeKind kind = TypeKind.from(access.typeSymbol());
    switch (access.opcode()) {
      case GETSTATIC -> frame.push(trace.readStatic(owner, access), kind);
      case GETFIELD -> frame.push(trace.readField(frame.pop(), access.name().stringValue()), kind);
      case PUTSTATIC -> trace.recordEscape(frame.pop(kind));
      default -> {
        trace.recordEscape(frame.pop(kind));
        frame.pop();
      }
    }
  }
}

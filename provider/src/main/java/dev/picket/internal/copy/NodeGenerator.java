package dev.picket.internal.copy;

import static java.lang.constant.ConstantDescs.BSM_CLASS_DATA_AT;
import static java.lang.constant.ConstantDescs.CD_MethodHandle;
import static java.lang.constant.ConstantDescs.CD_Object;
import static java.lang.constant.ConstantDescs.CD_int;
import static java.lang.constant.ConstantDescs.CD_void;
import static java.lang.constant.ConstantDescs.DEFAULT_NAME;
import static java.lang.constant.ConstantDescs.INIT_NAME;
import static java.lang.constant.ConstantDescs.MTD_void;
import static java.lang.invoke.MethodType.methodType;

import dev.picket.internal.util.ImmutableTypes;
import java.lang.classfile.ClassBuilder;
import java.lang.classfile.ClassFile;
import java.lang.classfile.CodeBuilder;
import java.lang.classfile.Label;
import java.lang.constant.ClassDesc;
import java.lang.constant.DynamicConstantDesc;
import java.lang.constant.MethodTypeDesc;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Supplier;

/**
 * Generates the {@link TemplateNode} class for one application class: a hidden class with a field
 * for each of its fields. It accesses the application's class only through method handles in its
 * class data, which the JIT treats as constants, so a copy compiles to an allocation and plain
 * stores. For {@code class Line { int count; Date due; }} it is, in effect:
 *
 * {@snippet :
 * void capture(Object source, CopyTemplateBuilder builder) {
 *   count = source.count;
 *   due = builder.captureChild(source.due);
 * }
 *
 * Object newCopy(Object[] slots) {
 *   Line copy = register(serialConstructor.newInstance(), slots);
 *   copy.count = count;
 *   copy.due = due instanceof TemplateNode node ? node.newCopy(slots) : due;
 *   return copy;
 * }
 * }
 */
final class NodeGenerator {
  private static final MethodHandles.Lookup LOOKUP = MethodHandles.lookup();
  private static final ClassDesc NODE = toClassDesc(TemplateNode.class);
  private static final ClassDesc BUILDER = toClassDesc(CopyTemplateBuilder.class);
  private static final ClassDesc CONSTRUCTOR = toClassDesc(Constructor.class);
  private static final ClassDesc OBJECTS = CD_Object.arrayType();
  private static final ClassDesc SELF = ClassDesc.of(TemplateNode.class.getName() + "$Generated");
  private static final MethodTypeDesc ARRAY_TO_OBJECT = MethodTypeDesc.of(CD_Object, OBJECTS);
  private static final MethodTypeDesc OBJECT_TO_OBJECT = MethodTypeDesc.of(CD_Object, CD_Object);
  private static final MethodTypeDesc CAPTURE = MethodTypeDesc.of(CD_void, CD_Object, BUILDER);

  // Local variable indexes in capture, in newCopy, and in both.
  private static final int SOURCE = 1;
  private static final int BUILDER_PARAMETER = 2;
  private static final int SLOTS = 1;
  private static final int COPY = 2;
  private static final int THIS = 0;

  /** A node's field. {@code type} is {@code Object} for a child, else that of {@code source}. */
  private record GeneratedField(String name, Class<?> type, Field source) {
    boolean isChild() {
      return type == Object.class;
    }
  }

  private final List<GeneratedField> generatedFields = new ArrayList<>();
  private final List<Object> constants = new ArrayList<>();

  private NodeGenerator(List<Field> fields) {
    for (Field field : fields) {
      generatedFields.add(
          new GeneratedField("f" + generatedFields.size(), getGeneratedType(field), field));
    }
  }

  /** Sets scalar fields first, so that {@code hashCode} is correct when a cycle adds to a set. */
  static Supplier<TemplateNode> forClass(Constructor<?> serialConstructor, List<Field> fields)
      throws ReflectiveOperationException {
    var generator =
        new NodeGenerator(
            fields.stream()
                .sorted(Comparator.comparing(field -> getGeneratedType(field) == Object.class))
                .toList());
    var setters = new ArrayList<MethodHandle>();
    for (GeneratedField field : generator.generatedFields) {
      setters.add(
          LOOKUP
              .unreflectSetter(field.source())
              .asType(methodType(void.class, Object.class, field.type())));
    }
    boolean isInfallible = serialConstructor.getDeclaringClass() == Object.class;
    return generator.defineClass(
        isInfallible ? toClassDesc(TemplateNode.InfallibleNode.class) : NODE,
        TemplateNode.UNSHARED,
        code -> generator.emitObjectCopy(code, serialConstructor, setters));
  }

  static Supplier<TemplateNode> forRecord(Constructor<?> canonical, List<Field> components)
      throws ReflectiveOperationException {
    var generator = new NodeGenerator(components);
    List<Class<?>> parameters =
        generator.generatedFields.stream().<Class<?>>map(GeneratedField::type).toList();
    MethodHandle constructor =
        LOOKUP.unreflectConstructor(canonical).asType(methodType(Object.class, parameters));
    return generator.defineClass(
        NODE, TemplateNode.UNDER_CONSTRUCTION, code -> generator.emitRecordCopy(code, constructor));
  }

  private static Class<?> getGeneratedType(Field field) {
    Class<?> type = field.getType();
    boolean isImmutable =
        ImmutableTypes.contains(type) && Modifier.isFinal(type.getModifiers()) && !type.isEnum();
    return type.isPrimitive() || isImmutable ? type : Object.class;
  }

  @SuppressWarnings("unchecked") // The class is generated as a Supplier of itself.
  private Supplier<TemplateNode> defineClass(
      ClassDesc parent, int initialSlot, Consumer<CodeBuilder> copyBody)
      throws ReflectiveOperationException {
    var getters = new ArrayList<MethodHandle>();
    for (GeneratedField field : generatedFields) {
      getters.add(
          LOOKUP.unreflectGetter(field.source()).asType(methodType(field.type(), Object.class)));
    }
    Consumer<ClassBuilder> members =
        node -> {
          node.withFlags(ClassFile.ACC_FINAL | ClassFile.ACC_SYNTHETIC)
              .withSuperclass(parent)
              .withInterfaceSymbols(toClassDesc(Supplier.class))
              .withMethodBody(
                  INIT_NAME, MTD_void, 0, code -> emitConstructor(code, parent, initialSlot))
              .withMethodBody(
                  "get", MethodTypeDesc.of(CD_Object), ClassFile.ACC_PUBLIC, this::emitGet)
              .withMethodBody("capture", CAPTURE, 0, code -> emitCapture(code, getters))
              .withMethodBody("newCopy", ARRAY_TO_OBJECT, 0, copyBody);
          generatedFields.forEach(
              field -> node.withField(field.name(), toClassDesc(field.type()), 0));
        };
    byte[] bytes = ClassFile.of().build(SELF, members);
    return (Supplier<TemplateNode>)
        LOOKUP
            .defineHiddenClassWithClassData(bytes, List.copyOf(constants), true)
            .lookupClass()
            .getDeclaredConstructor()
            .newInstance();
  }

  private static void emitConstructor(CodeBuilder code, ClassDesc parent, int initialSlot) {
    code.aload(THIS).invokespecial(parent, INIT_NAME, MTD_void);
    code.aload(THIS).loadConstant(initialSlot).putfield(NODE, "slot", CD_int).return_();
  }

  private void emitGet(CodeBuilder code) {
    code.new_(SELF).dup().invokespecial(SELF, INIT_NAME, MTD_void).areturn();
  }

  private void emitCapture(CodeBuilder code, List<MethodHandle> getters) {
    for (int i = 0; i < generatedFields.size(); i++) {
      GeneratedField field = generatedFields.get(i);
      ClassDesc type = toClassDesc(field.type());
      code.aload(THIS);
      if (field.type().isPrimitive()) {
        emitInvoke(code, getters.get(i), () -> code.aload(SOURCE));
      } else {
        code.aload(BUILDER_PARAMETER);
        emitInvoke(code, getters.get(i), () -> code.aload(SOURCE));
        String method = field.isChild() ? "captureChild" : "captureImmutable";
        code.invokevirtual(BUILDER, method, OBJECT_TO_OBJECT).checkcast(type);
      }
      code.putfield(SELF, field.name(), type);
    }
    code.return_();
  }

  private void emitObjectCopy(
      CodeBuilder code, Constructor<?> constructor, List<MethodHandle> setters) {
    code.aload(THIS);
    loadConstant(code, constructor, CONSTRUCTOR);
    code.aconst_null().invokevirtual(CONSTRUCTOR, "newInstance", ARRAY_TO_OBJECT);
    emitRegister(code);
    code.astore(COPY);
    for (int i = 0; i < generatedFields.size(); i++) {
      GeneratedField field = generatedFields.get(i);
      emitInvoke(code, setters.get(i), () -> loadValue(code.aload(COPY), field));
    }
    code.aload(COPY).areturn();
  }

  private void emitRecordCopy(CodeBuilder code, MethodHandle constructor) {
    code.aload(THIS);
    emitInvoke(code, constructor, () -> generatedFields.forEach(field -> loadValue(code, field)));
    emitRegister(code);
    code.areturn();
  }

  private static void emitRegister(CodeBuilder code) {
    code.aload(SLOTS)
        .invokevirtual(NODE, "register", MethodTypeDesc.of(CD_Object, CD_Object, OBJECTS));
  }

  /** Emits one {@code newCopy} call per field, which keeps each call site monomorphic. */
  private static void loadValue(CodeBuilder code, GeneratedField field) {
    code.aload(THIS).getfield(SELF, field.name(), toClassDesc(field.type()));
    if (field.isChild()) {
      Label done = code.newLabel();
      code.dup().instanceOf(NODE).ifeq(done);
      code.checkcast(NODE).aload(SLOTS).invokevirtual(NODE, "newCopy", ARRAY_TO_OBJECT);
      code.labelBinding(done);
    }
  }

  private void emitInvoke(CodeBuilder code, MethodHandle handle, Runnable loadArguments) {
    loadConstant(code, handle, CD_MethodHandle);
    loadArguments.run();
    code.invokevirtual(
        CD_MethodHandle, "invokeExact", handle.type().describeConstable().orElseThrow());
  }

  private void loadConstant(CodeBuilder code, Object constant, ClassDesc type) {
    code.ldc(DynamicConstantDesc.ofNamed(BSM_CLASS_DATA_AT, DEFAULT_NAME, type, constants.size()));
    constants.add(constant);
  }

  private static ClassDesc toClassDesc(Class<?> type) {
    return type.describeConstable().orElseThrow();
  }
}

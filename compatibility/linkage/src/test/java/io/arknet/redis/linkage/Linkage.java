package io.arknet.redis.linkage;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.lang.reflect.Field;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.springframework.asm.AnnotationVisitor;
import org.springframework.asm.ClassReader;
import org.springframework.asm.ClassVisitor;
import org.springframework.asm.FieldVisitor;
import org.springframework.asm.Handle;
import org.springframework.asm.Label;
import org.springframework.asm.MethodVisitor;
import org.springframework.asm.Opcodes;
import org.springframework.asm.SpringAsmInfo;
import org.springframework.asm.Type;

/**
 * Finds what compiled classes need and a class path lacks, in the code that can run on that class path.
 *
 * <p>A method can run if it belongs to a public class, has an annotation, overrides a method that is there, or is called
 * by one that can run. So a driver method that only a newer Spring Data declares may use that version's types freely.
 */
final class Linkage {
    private final ClassLoader loader;
    private final Collection<String> checked;
    private final Predicate<String> guarded;
    private final Map<String, Optional<ClassFile>> files = new HashMap<>();
    private final Set<Member> reached = new HashSet<>();
    private final Deque<Member> unvisited = new ArrayDeque<>();
    private final Set<String> usedClasses = new HashSet<>();
    private final Set<String> problems = new TreeSet<>();

    private record Reference(String owner, String member) {}

    /** A field or method. Its signature is its name and descriptor. */
    private static final class Member {
        final ClassFile owner;
        final String name;
        final String descriptor;
        final int access;
        final Set<String> classes = new LinkedHashSet<>();
        final Set<Reference> references = new LinkedHashSet<>();
        boolean annotated;

        Member(ClassFile owner, String name, String descriptor, int access) {
            this.owner = owner;
            this.name = name;
            this.descriptor = descriptor;
            this.access = access;
        }

        String signature() {
            return name + descriptor;
        }

        boolean is(int flags) {
            return (access & flags) != 0;
        }

        @Override
        public String toString() {
            return simpleName(owner.name) + "." + name;
        }
    }

    private Linkage(ClassLoader loader, Collection<String> checked, Predicate<String> guarded) {
        this.loader = loader;
        this.checked = checked;
        this.guarded = guarded;
    }

    /**
     * Lists the problems of the classes with these internal names.
     *
     * @param guarded takes {@code Class.method}, and says whether that runs only after a test for what it needs
     */
    static Set<String> problems(ClassLoader loader, Collection<String> classes, Predicate<String> guarded) {
        return new Linkage(loader, classes, guarded).check();
    }

    private Set<String> check() {
        for (String name : checked) {
            ClassFile file = file(name).orElseThrow();
            for (Member member : file.members.values()) {
                boolean api = (file.access & Opcodes.ACC_PUBLIC) != 0
                        && member.is(Opcodes.ACC_PUBLIC)
                        && classesIn(member.descriptor).allMatch(this::exists);
                if (api || member.annotated) {
                    reach(member);
                }
            }
            // Spring makes these by reflection, from a name in a file.
            if (!name.contains("$") && name.contains("/spring/")) {
                use(name, name);
            }
        }
        while (!unvisited.isEmpty()) {
            visit(unvisited.remove());
        }
        return problems;
    }

    private void reach(Member member) {
        if (checked.contains(member.owner.name) && !guarded.test(member.toString()) && reached.add(member)) {
            unvisited.add(member);
        }
    }

    private void visit(Member method) {
        use(method.owner.name, method);
        method.classes.forEach(name -> use(name, method));
        for (Reference reference : method.references) {
            if (!use(reference.owner(), method) || reference.owner().matches("\\[.*|java/lang/invoke/.*")) {
                continue;
            }
            declarations(reference.owner(), reference.member())
                    .findFirst()
                    .ifPresentOrElse(
                            this::reach,
                            () -> problems.add(
                                    method + " needs " + simpleName(reference.owner()) + "." + reference.member()));
        }
        // A call to this method may land in any override of it.
        for (String name : usedClasses) {
            Member override = file(name).orElseThrow().members.get(method.signature());
            if (override != null && overridden(override).anyMatch(method::equals)) {
                reach(override);
            }
        }
    }

    /** Reports a class that is missing. For a checked class, it takes in what the JVM or a library may call on it. */
    private boolean use(String name, Object user) {
        if (!exists(name)) {
            problems.add(user + " needs " + name);
            return false;
        }
        if (checked.contains(name) && usedClasses.add(name)) {
            ClassFile file = file(name).orElseThrow();
            file.parents.forEach(parent -> use(parent, simpleName(name)));
            for (Member member : file.members.values()) {
                if (member.name.equals("<clinit>")
                        || overridden(member)
                                .anyMatch(it -> reached.contains(it) || !checked.contains(it.owner.name))) {
                    reach(member);
                }
            }
            requireImplemented(file);
            requireVerifies(name);
        }
        return true;
    }

    private void requireImplemented(ClassFile file) {
        if ((file.access & Opcodes.ACC_ABSTRACT) != 0) {
            return;
        }
        hierarchy(file.name)
                .flatMap(parent -> parent.members.values().stream())
                .filter(method -> method.is(Opcodes.ACC_ABSTRACT))
                .filter(method ->
                        declarations(file.name, method.signature()).allMatch(it -> it.is(Opcodes.ACC_ABSTRACT)))
                .forEach(method ->
                        problems.add(simpleName(file.name) + " does not implement " + method + method.descriptor));
    }

    /** The verifier loads classes that even a method that never runs assigns to other types. */
    private void requireVerifies(String name) {
        try {
            // This links the class without initializing it, and resolves no signature but those of public fields.
            var unused = Class.forName(name.replace('/', '.'), false, loader).getFields();
        } catch (LinkageError | ClassNotFoundException e) {
            problems.add(simpleName(name) + " does not load: " + e);
        }
    }

    private Stream<Member> overridden(Member method) {
        if (method.name.startsWith("<") || method.is(Opcodes.ACC_STATIC | Opcodes.ACC_PRIVATE)) {
            return Stream.empty();
        }
        return declarations(method.owner.name, method.signature()).skip(1);
    }

    private Stream<Member> declarations(String owner, String signature) {
        return hierarchy(owner)
                .limit(signature.startsWith("<") ? 1 : Long.MAX_VALUE)
                .flatMap(file -> Stream.ofNullable(file.members.get(signature)));
    }

    private Stream<ClassFile> hierarchy(String name) {
        return file(name).stream()
                .flatMap(file ->
                        Stream.concat(Stream.of(file), file.parents.stream().flatMap(this::hierarchy)));
    }

    private boolean exists(String name) {
        return name.startsWith("[")
                ? classesIn(name).allMatch(this::exists)
                : file(name).isPresent();
    }

    private Optional<ClassFile> file(String name) {
        return files.computeIfAbsent(name, unread -> {
            try (InputStream bytes = loader.getResourceAsStream(name + ".class")) {
                if (bytes == null) {
                    return Optional.empty();
                }
                ClassFile file = new ClassFile();
                new ClassReader(bytes).accept(file, checked.contains(name) ? 0 : ClassReader.SKIP_CODE);
                return Optional.of(file);
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        });
    }

    private static Stream<String> classesIn(String descriptor) {
        Type type = Type.getType(descriptor);
        return switch (type.getSort()) {
            case Type.OBJECT -> Stream.of(type.getInternalName());
            case Type.ARRAY -> classesIn(type.getElementType().getDescriptor());
            case Type.METHOD ->
                Stream.concat(Stream.of(type.getArgumentTypes()), Stream.of(type.getReturnType()))
                        .flatMap(part -> classesIn(part.getDescriptor()));
            default -> Stream.empty();
        };
    }

    private static String simpleName(String internalName) {
        return internalName.substring(internalName.lastIndexOf('/') + 1);
    }

    private static final class ClassFile extends ClassVisitor {
        final List<String> parents = new ArrayList<>();
        final Map<String, Member> members = new HashMap<>();
        String name;
        int access;

        ClassFile() {
            super(SpringAsmInfo.ASM_VERSION);
        }

        @Override
        public void visit(int version, int access, String name, String generic, String parent, String[] interfaces) {
            this.name = name;
            this.access = access;
            Stream.concat(Stream.ofNullable(parent), Stream.of(interfaces)).forEach(parents::add);
        }

        @Override
        public FieldVisitor visitField(int access, String name, String descriptor, String generic, Object value) {
            members.put(name + descriptor, new Member(this, name, descriptor, access));
            return null;
        }

        @Override
        public MethodVisitor visitMethod(int access, String name, String descriptor, String generic, String[] thrown) {
            Member method = new Member(this, name, descriptor, access);
            members.put(method.signature(), method);
            return new Code(method);
        }
    }

    /** Notes every class and member that a method names, but for the branches that {@code SpringDataVersion} rules out. */
    private static final class Code extends MethodVisitor {
        private final Member method;
        private final Set<Label> jumpedTo = new HashSet<>();
        private final Map<Label, List<Label>> handlersFrom = new HashMap<>();
        private boolean live = true;
        private Boolean versionTest;

        Code(Member method) {
            super(SpringAsmInfo.ASM_VERSION);
            this.method = method;
        }

        @Override
        public void visitLabel(Label label) {
            live |= jumpedTo.contains(label);
            if (live) {
                jumpedTo.addAll(handlersFrom.getOrDefault(label, List.of()));
            }
        }

        @Override
        public void visitJumpInsn(int opcode, Label target) {
            boolean known = versionTest != null && (opcode == Opcodes.IFEQ || opcode == Opcodes.IFNE);
            boolean always = opcode == Opcodes.GOTO || (known && versionTest == (opcode == Opcodes.IFNE));
            if (live && (always || !known)) {
                jumpedTo.add(target);
            }
            live &= !always;
            versionTest = null;
        }

        @Override
        public void visitInsn(int opcode) {
            live &= opcode != Opcodes.ATHROW && (opcode < Opcodes.IRETURN || opcode > Opcodes.RETURN);
        }

        @Override
        public void visitTableSwitchInsn(int min, int max, Label otherwise, Label... cases) {
            visitLookupSwitchInsn(otherwise, null, cases);
        }

        @Override
        public void visitLookupSwitchInsn(Label otherwise, int[] keys, Label[] cases) {
            if (live) {
                jumpedTo.add(otherwise);
                jumpedTo.addAll(List.of(cases));
            }
        }

        private void needs(String type) {
            if (live) {
                method.classes.add(type);
            }
        }

        private void needs(String owner, String signature) {
            if (live) {
                method.references.add(new Reference(owner, signature));
            }
        }

        private static boolean valueOf(String owner, String name) {
            try {
                Field flag = Class.forName(owner.replace('/', '.')).getDeclaredField(name);
                flag.setAccessible(true);
                return flag.getBoolean(null);
            } catch (ReflectiveOperationException e) {
                throw new LinkageError("Cannot read " + name, e);
            }
        }

        @Override
        public AnnotationVisitor visitAnnotation(String descriptor, boolean visible) {
            method.annotated |= descriptor.startsWith("Lorg/springframework/");
            return null;
        }

        @Override
        public void visitTypeInsn(int opcode, String type) {
            needs(type);
        }

        @Override
        public void visitFieldInsn(int opcode, String owner, String name, String descriptor) {
            needs(owner, name + descriptor);
            if (opcode == Opcodes.GETSTATIC && owner.endsWith("/SpringDataVersion")) {
                versionTest = valueOf(owner, name);
            }
        }

        @Override
        public void visitMethodInsn(int opcode, String owner, String name, String descriptor, boolean onInterface) {
            needs(owner, name + descriptor);
        }

        @Override
        public void visitInvokeDynamicInsn(String name, String descriptor, Handle bootstrap, Object... arguments) {
            classesIn(descriptor).forEach(this::needs);
            Stream.of(arguments).forEach(this::visitLdcInsn);
        }

        @Override
        public void visitLdcInsn(Object constant) {
            if (constant instanceof Type type) {
                classesIn(type.getDescriptor()).forEach(this::needs);
            } else if (constant instanceof Handle target) {
                needs(target.getOwner(), target.getName() + target.getDesc());
            }
        }

        @Override
        public void visitTryCatchBlock(Label start, Label end, Label handler, String type) {
            handlersFrom.computeIfAbsent(start, first -> new ArrayList<>()).add(handler);
            if (type != null) {
                needs(type);
            }
        }
    }
}

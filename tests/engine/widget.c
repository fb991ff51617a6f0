/* The least GDExtension that registers a class, Widget. */
#include "gdextension_interface.h"

#define CALL(type, name) ((GDExtensionInterface##type)find(name))

static GDExtensionInterfaceGetProcAddress find;
static GDExtensionClassLibraryPtr library;
static void *widget, *base;

static GDExtensionObjectPtr create(void *data, GDExtensionBool notify) {
  return CALL(ClassdbConstructObject2, "classdb_construct_object2")(&base);
}

static void destroy(void *data, GDExtensionClassInstancePtr instance) {}

static void initialize(void *data, GDExtensionInitializationLevel level) {
  if (level != GDEXTENSION_INITIALIZATION_SCENE) return;
  CALL(StringNameNewWithLatin1Chars, "string_name_new_with_latin1_chars")(&widget, "Widget", 0);
  CALL(StringNameNewWithLatin1Chars, "string_name_new_with_latin1_chars")(&base, "Node", 0);
  GDExtensionClassCreationInfo4 info = {
      .is_exposed = 1, .create_instance_func = create, .free_instance_func = destroy};
  CALL(ClassdbRegisterExtensionClass4, "classdb_register_extension_class4")
  (library, &widget, &base, &info);
}

static void deinitialize(void *data, GDExtensionInitializationLevel level) {
  if (level == GDEXTENSION_INITIALIZATION_SCENE)
    CALL(ClassdbUnregisterExtensionClass, "classdb_unregister_extension_class")(library, &widget);
}

GDExtensionBool start(GDExtensionInterfaceGetProcAddress get_proc_address,
                      GDExtensionClassLibraryPtr own, GDExtensionInitialization *steps) {
  find = get_proc_address;
  library = own;
  steps->minimum_initialization_level = GDEXTENSION_INITIALIZATION_SCENE;
  steps->initialize = initialize;
  steps->deinitialize = deinitialize;
  return 1;
}

// Embeds the file MODULE, between two symbols.
    .section .rodata
    .globl bullet_module, bullet_module_end
    .hidden bullet_module, bullet_module_end
bullet_module:
    .incbin MODULE
bullet_module_end:
    .section .note.GNU-stack, "", %progbits

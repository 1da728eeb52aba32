// Stands for the instruction `syscall`, and the test of its result that follows
// it in the C library. It keeps the same registers, but for the vector ones.

        .bss
        .balign 16
        .zero   1 << 16
ownStack:

        .text
        .globl  invivoSystemCall
        .hidden invivoSystemCall
invivoSystemCall:
        .cfi_startproc
        // The caller may have data below its stack pointer.
        mov     %rsp, %r11
        .cfi_def_cfa r11, 8
        lea     ownStack(%rip), %rsp
        push    %r11
        .set    depth, 0
        // The CFA is 8 more than the word at rsp + depth.
        .cfi_escape 0x0f, 5, 0x77, depth, 0x06, 0x23, 8
        .irp    register, rax,r9,r8,r10,rdx,rsi,rdi
        push    %\register
        .set    depth, depth + 8
        .cfi_escape 0x0f, 5, 0x77, depth, 0x06, 0x23, 8
        .endr
        mov     %rsp, %rdi
        call    invivoServeWithoutTrap
        mov     %eax, %ecx
        .irp    register, rdi,rsi,rdx,r10,r8,r9,rax
        pop     %\register
        .set    depth, depth - 8
        .cfi_escape 0x0f, 5, 0x77, depth, 0x06, 0x23, 8
        .endr
        pop     %rsp
        .cfi_def_cfa rsp, 8
        test    %cl, %cl
        jnz     1f
        .globl  invivoTrappingCall
        .hidden invivoTrappingCall
invivoTrappingCall:
        syscall
1:      cmp     $-4096, %rax
        ret
        .cfi_endproc

        .section .note.GNU-stack, "", @progbits
